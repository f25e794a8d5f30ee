import { type Line, lineOf } from '../lines.ts';
import { isAbsurd, type ParsedLine, parseLine } from '../records.ts';

const SHORTEST_LINE_BYTES = 32 * 2 ** 10;
/** In a block of the message, and in the copy of a result. */
const BASE64_FIELD = /("(?:data|base64)":")[\w+/=]*"/g;

/** Parses a user's row with its pictures and documents emptied. They are nearly all of its bytes, and give no fact. */
export function parseWithoutPictures(line: Line): ParsedLine | undefined {
  const { text } = line;
  const rest = text.length < SHORTEST_LINE_BYTES ? text : text.replace(BASE64_FIELD, '$1"');
  if (rest.length >= text.length / 2 || isAbsurd(line)) return undefined;
  const parsed = parseLine(lineOf(Buffer.from(rest, 'latin1')));
  return !parsed.damage && parsed.entries[0]?.type === 'user' ? parsed : undefined;
}
