import { isObject } from '../../json.ts';
import { type Origin, originOf, timeOf } from '../entry.ts';
import { parsePiece } from './line-text.ts';

/* What one row after another repeats is parsed when it changes. */

export interface Envelope {
  type: unknown;
  origin: Origin;
}

/** Parses the fields around a row's message: the folder, the session, the version and so on. */
export class EnvelopeParser {
  private before = '';
  private between = '';
  private after = '';
  private envelope: Envelope | undefined;

  /** Each text is a run of whole fields, and `after` ends the row. Undefined if they are not. */
  parse(before: string, between: string, after: string): Envelope | undefined {
    if (after !== this.after || before !== this.before || between !== this.between) {
      const fields = parsePiece(`{${before}${between}"message":null${after}`);
      this.envelope = isObject(fields) ? { type: fields.type, origin: originOf(fields) } : undefined;
      this.before = before;
      this.between = between;
      this.after = after;
    }
    return this.envelope;
  }
}

let lastDay = '';
let midnight: number | null = null;

function digit(text: string, at: number): number {
  return text.charCodeAt(at) - 0x30;
}

/** The time of a day and a clock as `ID_AND_TIME` captures them. */
export function timeAt(day: string, clock: string): number | null {
  if (day !== lastDay) midnight = timeOf(`${day}T00:00:00.000Z`);
  lastDay = day;
  if (midnight === null) return timeOf(`${day}T${clock}Z`);
  const hours = digit(clock, 0) * 10 + digit(clock, 1);
  const minutes = hours * 60 + digit(clock, 3) * 10 + digit(clock, 4);
  const seconds = minutes * 60 + digit(clock, 6) * 10 + digit(clock, 7);
  return midnight + seconds * 1000 + digit(clock, 9) * 100 + digit(clock, 10) * 10 + digit(clock, 11);
}
