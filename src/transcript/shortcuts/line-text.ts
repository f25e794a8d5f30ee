import { asName, parseJson } from '../../json.ts';

/** Most lines are shorter than this. */
const HEAD_BYTES = 3072;

/** A line's bytes as Latin-1, which is a plain copy. Of a long line, only what is asked for is copied. */
export class LineText {
  readonly head: string;

  constructor(readonly bytes: Buffer) {
    this.head = bytes.toString('latin1', 0, HEAD_BYTES);
  }

  slice(start: number, end = this.bytes.length): string {
    return end <= this.head.length ? this.head.slice(start, end) : this.bytes.toString('latin1', start, end);
  }
}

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

/** Parses a piece of a `LineText` as the UTF-8 that it is. */
export function parsePiece(latin1: string): unknown {
  return parseJson(/[\x80-\xff]/.test(latin1) ? Buffer.from(latin1, 'latin1').toString() : latin1);
}
