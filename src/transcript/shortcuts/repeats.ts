import { isObject, parseJson } from '../../support/json.ts';
import { type Origin, originOf, timeOf } from '../entry.ts';
import { decoded, numberIn } from './raw-json.ts';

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
  private readonly takenKeys: string[];

  /** `ownKeys` are those that the caller reads itself, besides a row's ids, message and time. */
  constructor(...ownKeys: string[]) {
    this.takenKeys = ['parentUuid', 'message', 'uuid', 'timestamp', ...ownKeys];
  }

  /** Each text is a run of whole fields, and `after` ends the row. Undefined if they are not. */
  parse(before = '', between = '', after = ''): Envelope | undefined {
    if (after !== this.after || before !== this.before || between !== this.between) {
      const fields = parseJson(decoded(`{${before}${between}"skimmed":null${after}`));
      // Of a key that stands twice, the plain parse takes the last.
      const isSound = isObject(fields) && !this.takenKeys.some((key) => key in fields);
      this.envelope = isSound ? { type: fields.type, origin: originOf(fields) } : undefined;
      this.before = before;
      this.between = between;
      this.after = after;
    }
    return this.envelope;
  }
}

let lastDay = '';
let midnight: number | null = null;

/** The time of a day and a clock as `ID_AND_TIME` captures them. */
export function timeAt(day = '', clock = ''): number | null {
  if (day !== lastDay) midnight = timeOf(`${day}T00:00:00.000Z`);
  lastDay = day;
  if (midnight === null) return timeOf(`${day}T${clock}Z`);
  const seconds = (numberIn(clock, 0, 2) * 60 + numberIn(clock, 3, 5)) * 60 + numberIn(clock, 6, 8);
  return midnight + seconds * 1000 + numberIn(clock, 9, 12);
}
