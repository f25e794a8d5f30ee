import { sum } from '../support/collections.ts';
import { asArray, asObject, asText, isObject, type JsonObject } from '../support/json.ts';
import { PICTURE_CHARS } from './facts.ts';

/** Message content is a string or a list of blocks. Images and documents have no text. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asArray(content).map((block) => (typeof block === 'string' ? block : asText(asObject(block).text)));
}

export function charsOf(content: unknown): number {
  return typeof content === 'string' ? content.length : textsOf(content).reduce((sum, text) => sum + text.length, 0);
}

export function isPicture({ type }: JsonObject): boolean {
  return type === 'image' || type === 'document' || type === 'pdf';
}

export function countBlocks(content: unknown, matches: (block: JsonObject) => boolean): number {
  return asArray(content).filter((block) => matches(asObject(block))).length;
}

export function pictureCharsOf(content: unknown): number {
  return countBlocks(content, isPicture) * PICTURE_CHARS;
}

/** About how much of a value would reach the model: its texts, without keys or encoded bytes. */
export function charsWithin(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (!isObject(value)) return sum(asArray(value), charsWithin);
  return isPicture(value) || 'blob' in value ? PICTURE_CHARS : sum(Object.values(value), charsWithin);
}

/** The length of a value as compact JSON. One too deep to write out has none, which loses no count. */
export function jsonChars(value: unknown): number {
  try {
    return JSON.stringify(value)?.length ?? 0;
  } catch {
    return 0;
  }
}
