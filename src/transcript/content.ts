import { asArray, asObject, asText } from '../support/json.ts';

/** Message content is a string or a list of blocks. Images and documents have no text. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asArray(content).map((block) => (typeof block === 'string' ? block : asText(asObject(block).text)));
}

export function charsOf(content: unknown): number {
  return typeof content === 'string' ? content.length : textsOf(content).reduce((sum, text) => sum + text.length, 0);
}
