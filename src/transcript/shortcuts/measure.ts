import { isUtf8 } from 'node:buffer';
import { BACKSLASH, QUOTE } from '../brackets.ts';

const LETTER_U = 0x75;
/** How many UTF-16 units a character adds, by its first byte in UTF-8. The bytes after the first add none. */
const UNITS = new Uint8Array(256).fill(1).fill(0, 0x80, 0xc0).fill(2, 0xf0);

/** The length that a JSON string would have once parsed, and its closing quote. `start` is after its opening one. */
export function measureString(bytes: Buffer, start: number): { chars: number; end: number } | undefined {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let surplusBytes = 0;
  let isAscii = true;
  for (let at = start; at + 4 <= bytes.length; ) {
    const word = words.getInt32(at, true);
    // Four bytes at once: the top bit marks the first quote, backslash, control character or byte beyond ASCII.
    const marks =
      (word | (word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) &
      0x80808080;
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
      isAscii = false;
      surplusBytes += 1 - (UNITS[byte] as number);
      at += 1;
    } else {
      const isValid = byte === QUOTE && (isAscii || isUtf8(bytes.subarray(start, at)));
      return isValid ? { chars: at - start - surplusBytes, end: at } : undefined;
    }
  }
  return undefined;
}
