import { asName, parseJson } from '../../support/json.ts';
import { jsonChars } from '../content.ts';
import { MAX_SKIMMED_BYTES } from './layout.ts';

/* What is made of the pieces of a line's `text`. */

/** A piece is a view of its line, and would keep all of it alive. Joining it to another text makes a copy. */
export function nameToKeep(piece: string | undefined): string | null {
  return piece === undefined ? null : asName(` ${piece}`.slice(1));
}

/** What a run of digits says. `Number` takes twice as long on a text that it has not seen before. */
export function numberIn(digits = '', start = 0, end = digits.length): number {
  let value = 0;
  for (let at = start; at < end; at += 1) value = value * 10 + digits.charCodeAt(at) - 0x30;
  return value;
}

const scratch = Buffer.allocUnsafe(MAX_SKIMMED_BYTES);

/** A piece as the UTF-8 that it is. */
export function decoded(latin1: string): string {
  return scratch.toString('utf8', 0, scratch.write(latin1, 'latin1'));
}

const BEYOND_PLAIN_ASCII = /[\x80-\xff]|\\[u/]/;
/** The only escapes that may be written another way. */
const OPTIONAL_ESCAPE = /\\[u/]/;

/** What `jsonChars` gives for the value of a piece, or 0 for no piece. Undefined if the piece proves to be no JSON. */
export function jsonCharsIn(piece = ''): number | undefined {
  if (!BEYOND_PLAIN_ASCII.test(piece)) return piece.length;
  const text = decoded(piece);
  return OPTIONAL_ESCAPE.test(piece) ? jsonChars(parseJson(text)) || undefined : text.length;
}

/** A JSON value, which is parsed if it is asked for. */
export class RawJson {
  constructor(
    readonly text: string,
    private parsed?: unknown,
  ) {}

  get value(): unknown {
    this.parsed ??= JSON.parse(decoded(this.text));
    return this.parsed;
  }
}
