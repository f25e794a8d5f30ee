import { parse } from 'yaml';
import { asObject, asTexts } from '../support/json.ts';

/** Group 1 is the opening fence, group 2 the fields. For the client they end at the next `---`, even within a line. */
export const FRONTMATTER = /^(\uFEFF?---[ \t]*\r?\n)([\s\S]*?)---/;

/** Text on one line that YAML would leave as it is. Most values are, and the parser is slow to start. */
const PLAIN_WORDS = /^ +(?!(?:true|false|null) *$)[a-z][^:#\n]*$/i;

export interface FieldSource {
  /** Where its line starts. */
  offset: number;
  indent: string;
  /** From its indent to its colon. */
  label: string;
  /** All after the colon, with the deeper lines, list items and closing brackets under it, and comments among those. */
  source: string;
}

export function frontmatterOf(text: string): { fence: string; fields: string; indent: string } {
  const [, fence = '', fields = ''] = FRONTMATTER.exec(text) ?? [];
  return { fence, fields, indent: /^([ \t]*)[^\s#]/m.exec(fields)?.[1] ?? '' };
}

export function fieldNames(text: string): string[] {
  const { fields, indent } = frontmatterOf(text);
  return fields.match(new RegExp(String.raw`(?<=^${indent}["']?)[\w-]+(?=["']?[ \t]*:)`, 'gm')) ?? [];
}

export function findField(text: string, key: string): FieldSource | undefined {
  const { fence, fields, indent } = frontmatterOf(text);
  const field = new RegExp(
    String.raw`^(${indent}["']?${key}["']?[ \t]*:)(.*(?:(?:\r?\n(?:${indent}#.*)?)*\r?\n${indent}[ \t\]}-].*)*)`,
    'm',
  ).exec(fields);
  return field
    ? { offset: fence.length + field.index, indent, label: field[1] ?? '', source: field[2] ?? '' }
    : undefined;
}

/**
 * One field of a skill's or agent's frontmatter. Each is parsed alone, because the client accepts what YAML does
 * not, such as a description with a colon in it, and that must not hide the fields around it.
 */
export function frontmatterField(text: string, key: string): unknown {
  const field = findField(text, key);
  if (!field) return undefined;
  if (PLAIN_WORDS.test(field.source)) return field.source.trim();
  try {
    return asObject(parse(`${field.indent}value: ${field.source}`, { logLevel: 'error' })).value;
  } catch {
    return field.source.trim();
  }
}

/** A list, or text that commas or spaces part, except in brackets: `Read, Bash(git add *)`. Null without the key. */
export function listField(text: string, key: string): string[] | null {
  const value = frontmatterField(text, key);
  if (value === undefined) return null;
  return asTexts([value].flat()).flatMap((entry) => entry.match(/(?:\([^)]*\)?|[^\s,(])+/g) ?? []);
}
