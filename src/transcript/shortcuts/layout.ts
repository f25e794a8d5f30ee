import { asName, isObject, type JsonObject, parseJson } from '../../json.ts';
import { type Entry, type Origin, originOf, type Reply, type ToolResult, timeOf } from '../entry.ts';

/*
 * Pieces of the client's own row layout, as patterns. They are matched against a line's bytes read as Latin-1, which
 * is a plain copy, so what they capture is either ASCII or goes through `parsePiece`.
 */

const { raw } = String;

export const ID = raw`"([\w.:@/[\]-]+)"`;
export const TEXT = raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const BETWEEN_TEXTS = raw`[\w:,.+-]*`;

function contents(depth: number): string {
  const nested = depth > 0 ? raw`|[{[]${contents(depth - 1)}[}\]]` : '';
  return `${BETWEEN_TEXTS}(?:(?:${TEXT}${nested})${BETWEEN_TEXTS})*`;
}

/** An object with at most `depth` levels inside it. */
export const anyObject = (depth: number): string => raw`\{${contents(depth)}\}`;

/** Captures the parent's id, and the fields before the message. */
export const ROW_START = raw`^\{"parentUuid":${ID},([^{]*)"message":`;
/** Captures the row's id, its day, and its time of day. */
export const ID_AND_TIME = raw`"uuid":${ID},"timestamp":"(\d{4}-\d\d-\d\d)T((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d\d\d)Z"`;

export function parsePiece(latin1: string): unknown {
  return parseJson(/[^\0-\x7f]/.test(latin1) ? Buffer.from(latin1, 'latin1').toString() : latin1);
}

const today = { day: '', start: null as number | null };

/** Parsing a date takes as long as the rest of a row does, so it is done once a day. */
export function timeAt(day: string, clock: string): number | null {
  if (day !== today.day) Object.assign(today, { day, start: timeOf(`${day}T00:00:00.000Z`) });
  if (today.start === null) return timeOf(`${day}T${clock}Z`);
  const minutes = twoDigits(clock, 0) * 60 + twoDigits(clock, 3);
  return today.start + (minutes * 60 + twoDigits(clock, 6)) * 1000 + twoDigits(clock, 9) * 10 + clock.charCodeAt(11) - 48;
}

function twoDigits(text: string, at: number): number {
  return text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 48 * 11;
}

export interface Envelope {
  fields: JsonObject;
  origin: Origin;
}

/** Parses the fields around a row's message, unless the row before had the same. */
export class EnvelopeParser {
  private before = '';
  private between = '';
  private after = '';
  private envelope: Envelope | undefined;

  /** Each text is a run of whole fields; `after` ends the row. */
  parse(before: string, between: string, after: string): Envelope | undefined {
    if (after !== this.after || before !== this.before || between !== this.between) {
      const fields = parsePiece(`{${before}${between}"message":0${after}`);
      this.envelope = isObject(fields) ? { fields, origin: originOf(fields) } : undefined;
      this.before = before;
      this.between = between;
      this.after = after;
    }
    return this.envelope;
  }
}
