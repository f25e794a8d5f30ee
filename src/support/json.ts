/** Transcripts and settings are other programs' output: a field of the wrong type reads as absent. */
export type JsonObject = Readonly<Record<string, unknown>>;

const NO_FIELDS: JsonObject = Object.freeze({});
const NO_ITEMS: readonly unknown[] = Object.freeze([]);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : NO_FIELDS;
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asTexts(value: unknown): string[] {
  return asArray(value).filter((item) => typeof item === 'string');
}

/** A name or id that is safe to store: bounded, and valid Unicode. */
export function asName(value: unknown, maxLength = 200): string | null {
  return typeof value === 'string' && value !== '' ? value.slice(0, maxLength).toWellFormed() : null;
}

export function asCount(value: unknown): number | null {
  if (typeof value === 'string' && /^\d+$/.test(value)) return asCount(Number(value));
  // The bound keeps SQLite's 64-bit sums from overflowing.
  return typeof value === 'number' && value >= 0 && value < 1e12 ? Math.round(value) : null;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
