import { HARMLESS_BYTES } from '../records.ts';
import { RawJson } from './raw-json.ts';

const MAX_VALUES = 24;
const MAX_VALUE_BYTES = 4 * HARMLESS_BYTES;

/** Startup records repeat byte for byte from run to run, so each is parsed once. These are one field's latest values. */
export class Remembered {
  private readonly known: RawJson[] = [];

  /** The value that `text` starts with, if it was seen before. */
  recall(text: string): RawJson | undefined {
    // `startsWith` compares one character at a time.
    const index = this.known.findIndex((known) => text.slice(0, known.text.length) === known.text);
    const hit = this.known[index];
    if (hit && index > 0) this.known.copyWithin(1, 0, index)[0] = hit;
    return hit;
  }

  add(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    try {
      const text = Buffer.from(JSON.stringify(value)).toString('latin1');
      if (text.length <= MAX_VALUE_BYTES && !this.recall(text)) this.known.unshift(new RawJson(text, value));
      this.known.splice(MAX_VALUES);
    } catch {
      // Too deep to write out. The reader reports that if it matters.
    }
  }
}
