import { isObject, type JsonObject, parseJson } from '../support/json.ts';
import { matchBrackets } from './brackets.ts';
import { type Entry, entryOf } from './entry.ts';
import type { DamageKind } from './facts.ts';
import type { Line } from './lines.ts';

export interface ParsedLine {
  entries: Entry[];
  damage?: DamageKind;
  /** The line stops short of a record's end, so the client may still be writing it. */
  cutShort?: boolean;
}

export type LineParser = (line: Line) => ParsedLine;

/** A shorter line cannot do harm, however it is nested. */
export const HARMLESS_BYTES = 128 * 2 ** 10;
/** How many times over a damaged line may be scanned, which bounds the time that garbage can take. */
const SALVAGE_PASSES = 32;
const OBJECT_START = '{"';

/** Tells a whole record from an object that was nested in a cut one. */
function isRecord(value: unknown): value is JsonObject {
  return isObject(value) && typeof value.type === 'string' && ('parentUuid' in value || 'sessionId' in value);
}

function salvage(bytes: Buffer): ParsedLine {
  const entries: Entry[] = [];
  let lastEnd = 0;
  let budget = SALVAGE_PASSES * bytes.length + HARMLESS_BYTES;
  for (let start = bytes.indexOf(OBJECT_START); start >= 0 && budget > 0;) {
    const { shape, end } = matchBrackets(bytes, start);
    const value = shape === 'closed' ? parseJson(bytes.toString('utf8', start, end)) : undefined;
    if (isRecord(value)) {
      entries.push(entryOf(value));
      // One that stands where a value would may yet turn out to be part of a longer record.
      lastEnd = /[:,[]/.test(bytes.toString('latin1', start - 1, start)) ? 0 : end;
    }
    budget -= end - start;
    start = bytes.indexOf(OBJECT_START, value === undefined ? start + 1 : end);
  }
  // Zeros are what a crash leaves, and no start of a record.
  const cutShort = bytes.at(-1) !== 0 && (lastEnd < bytes.length - 1 || lastEnd === 0);
  return { entries, damage: 'damaged', cutShort };
}

export function isAbsurd(line: Line): boolean {
  return line.text.length > HARMLESS_BYTES && matchBrackets(line.bytes, 0).shape === 'absurd';
}

/** The plain parse: every record on a line, and whether anything was wrong with it. */
export function parseLine(line: Line): ParsedLine {
  if (isAbsurd(line)) return { entries: [], damage: 'too-deep' };
  const { bytes } = line;
  // Trimming also drops a byte order mark and a carriage return.
  const text = bytes.toString('utf8').trim();
  if (text === '') return { entries: [] };
  const value = parseJson(text);
  return isObject(value) ? { entries: [entryOf(value)] } : salvage(bytes);
}
