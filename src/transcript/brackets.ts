export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const MAX_DEPTH = 1000;
const MAX_VALUES = 1_000_000;

export interface Extent {
  /** `absurd` is what would exhaust the stack or the heap if it were parsed. */
  shape: 'closed' | 'open' | 'absurd';
  /** The offset after the last byte that was looked at. */
  end: number;
}

function closingQuote(bytes: Buffer, opening: number): number {
  for (let quote = bytes.indexOf(QUOTE, opening + 1); quote >= 0; quote = bytes.indexOf(QUOTE, quote + 1)) {
    let backslashes = 0;
    while (bytes[quote - 1 - backslashes] === BACKSLASH) backslashes += 1;
    if (backslashes % 2 === 0) return quote;
  }
  return bytes.length;
}

/** Finds where the first JSON object or array from `start` ends, without building it. */
export function matchBrackets(bytes: Buffer, start: number): Extent {
  let depth = 0;
  let values = 0;
  for (let at = start; at < bytes.length; at += 1) {
    const byte = bytes[at];
    if (byte === QUOTE) at = closingQuote(bytes, at);
    else if (byte === 0x7b || byte === 0x5b) depth += 1;
    else if (byte === COMMA) values += 1;
    else if ((byte === 0x7d || byte === 0x5d) && --depth <= 0) return { shape: 'closed', end: at + 1 };
    if (depth > MAX_DEPTH || values > MAX_VALUES) return { shape: 'absurd', end: at };
  }
  return { shape: 'open', end: bytes.length };
}
