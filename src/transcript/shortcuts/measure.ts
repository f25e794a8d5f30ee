import { isUtf8 } from 'node:buffer';
import { BACKSLASH, QUOTE } from '../brackets.ts';

const LETTER_U = 0x75;

/** The length that a JSON string would have once parsed, and its closing quote. `start` is after its opening one. */
export function measureString(bytes: Buffer, start: number): { chars: number; end: number } | undefined {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let surplusBytes = 0;
  let isAscii = true;
  for (let at = start; at + 4 <= bytes.length;) {
    const word = words.getInt32(at, true);
    // Four bytes at once: the top bit marks the first quote, backslash, control character or byte beyond ASCII.
    // Flipping one bit makes the quote the lowest printable character, so one test finds it and all below.
    const marks = (word | ((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & 0x80808080;
    if (marks === 0) {
      at += 4;
      continue;
    }
    at += (31 - Math.clz32(marks & ~((marks - 1) | 0))) >> 3;
    const byte = bytes[at] as number;
    if (byte === BACKSLASH) {
      const size = bytes[at + 1] === LETTER_U ? 6 : 2;
      surplusBytes += size - 1;
      at += size;
    } else if (byte >= 0x80) {
      // The leading ones of a character's first byte count its bytes. Four make a surrogate pair.
      const size = Math.clz32(~(byte << 24));
      surplusBytes += Math.min(size - 1, 2);
      at += size;
      isAscii = false;
    } else {
      const isValid = byte === QUOTE && (isAscii || isUtf8(bytes.subarray(start, at)));
      return isValid ? { chars: at - start - surplusBytes, end: at } : undefined;
    }
  }
  return undefined;
}
