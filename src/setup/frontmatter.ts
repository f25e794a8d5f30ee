import { parse } from 'yaml';
import { asObject } from '../json.ts';

/** Group 1 is the opening fence, group 2 the fields. */
export const FRONTMATTER = /^(\uFEFF?---[ \t]*\r?\n)((?:.*\r?\n)*?)---[ \t]*(?:\r?\n|$)/;

/** Matches a top-level field, with the indented lines and list items under it. Group 1 is all after the colon. */
export function fieldPattern(key: string): RegExp {
  return new RegExp(String.raw`^["']?${key}["']?[ \t]*:(.*(?:(?:\r?\n)+[ \t-].*)*)`, 'm');
}

/**
 * One field of a skill's or agent's frontmatter. Each is parsed alone, because the client accepts what YAML does
 * not, such as a description with a colon in it, and that must not hide the fields around it.
 */
export function frontmatterField(text: string, key: string): unknown {
  const source = fieldPattern(key).exec(FRONTMATTER.exec(text)?.[2] ?? '')?.[1];
  if (source === undefined) return undefined;
  try {
    return asObject(parse(`value: ${source}`, { logLevel: 'error' })).value;
  } catch {
    return source.trim();
  }
}
