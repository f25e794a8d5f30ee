import { parseDocument } from 'yaml';
import type { Edit } from '../setup/edit.ts';
import {
  type FieldSource,
  FRONTMATTER,
  findField,
  frontmatterField,
  frontmatterOf,
  listField,
} from '../setup/frontmatter.ts';
import { lineAt } from '../setup/settings-syntax.ts';
import type { Editor, EditStep, MadeEdit } from './editor.ts';
import { lineEndingOf, type Splice, type Step, spliceOf } from './splice.ts';

const WORD = /^[\w~[\].:@-]+$/;

const keyOf = ({ path: [key = ''] }: Edit): string => key;
const wantedBy = ({ value }: Edit): unknown => (Array.isArray(value) ? value.join(', ') : value);
const valueStartOf = ({ offset, label }: FieldSource): number => offset + label.length;
const endOf = (field: FieldSource): number => valueStartOf(field) + field.source.length;

/** Plain where YAML reads that back as it is meant. Three dashes would end the frontmatter, even in quotes. */
function sourceFor(edit: Edit): string {
  const wanted = wantedBy(edit);
  const plain = String(wanted);
  const parsed = parseDocument(`value: ${plain}`);
  const isSafe = parsed.errors.length === 0 && parsed.get('value') === wanted && !plain.includes('---');
  return isSafe ? plain : JSON.stringify(plain).replaceAll('--', '-\\u002d');
}

/** Where a field's value is one word, its place among any quotes and comments. */
function wordIn(field: FieldSource): [from: number, to: number] | undefined {
  const oneWord = /^(\s*(?:[>|][+-]?\s+)?["']?)(\w[\w[\].:@-]*|~)["']?(?:\s+#.*)*\s*$/;
  const [, before = '', word] = oneWord.exec(field.source) ?? [];
  const from = valueStartOf(field) + before.length;
  return word ? [from, from + word.length] : undefined;
}

function replacement(text: string, field: FieldSource, source: string): Splice {
  const [from, to] = (WORD.test(source) && wordIn(field)) || [];
  return from && to
    ? spliceOf(text, from, to, source)
    : spliceOf(text, valueStartOf(field), endOf(field), ` ${source}`);
}

function renaming(text: string, field: FieldSource, from: string, to: string): Splice {
  const start = field.offset + field.label.indexOf(from);
  return spliceOf(text, start, start + from.length, to);
}

/** A field's lines, with the line ending before them. */
function removal(text: string, field: FieldSource): Splice {
  return spliceOf(text, field.offset - (text[field.offset - 2] === '\r' ? 2 : 1), endOf(field));
}

/** A new field goes after `name`, or first. */
function insertion(text: string, line: string): Splice {
  const name = findField(text, 'name');
  const offset = name ? endOf(name) : text.search(/\r?\n/);
  return spliceOf(text, offset, offset, `${lineEndingOf(text)}${frontmatterOf(text).indent}${line}`);
}

function make(text: string, edit: Edit): EditStep | null {
  const key = keyOf(edit);
  const field = findField(text, key);
  const replacing = (splice: Splice): EditStep => ({ splice, made: { ...edit, previous: splice.removed } });
  if (edit.renameTo) return field ? replacing(renaming(text, field, key, edit.renameTo)) : null;
  if (!field) return { splice: insertion(text, `${key}: ${sourceFor(edit)}`), made: { ...edit, previous: null } };
  return frontmatterField(text, key) === wantedBy(edit) ? null : replacing(replacement(text, field, sourceFor(edit)));
}

function takeBack(text: string, made: MadeEdit): Step | null {
  const { previous, renameTo } = made;
  const key = keyOf(made);
  const field = findField(text, key);
  if (renameTo) {
    const renamed = findField(text, renameTo);
    return renamed && !field ? { splice: renaming(text, renamed, renameTo, key) } : null;
  }
  // A list that the user has only added to is still the one that we wrote.
  const listed = listField(text, key) ?? [];
  const isOurs =
    frontmatterField(text, key) === wantedBy(made) ||
    String(wantedBy(made))
      .split(', ')
      .every((one) => listed.includes(one));
  if (!field || !isOurs) return null;
  if (previous === null) return { splice: removal(text, field) };
  const isWord = WORD.test(previous);
  return {
    splice: isWord ? replacement(text, field, previous) : spliceOf(text, valueStartOf(field), endOf(field), previous),
  };
}

export const frontmatterEditor: Editor = {
  obstacleIn(text, edits) {
    if (!FRONTMATTER.test(text)) return { line: 1, reason: 'it has no frontmatter' };
    for (const edit of edits) {
      const { renameTo } = edit;
      if (!renameTo || !findField(text, keyOf(edit))) continue;
      const rival = findField(text, renameTo);
      if (rival) return { line: lineAt(text, rival.offset), reason: `it has both ${keyOf(edit)} and ${renameTo}` };
    }
    return null;
  },
  faultIn: () => null,
  make,
  takeBack,
  close: () => null,
  hunkOf(made) {
    const [key, under] = [keyOf(made), 'frontmatter'];
    if (made.renameTo) return { under, removed: `${key}: …`, inserted: `${made.renameTo}: …` };
    return {
      under,
      removed: made.previous && `${key}: ${made.previous.trim()}`,
      inserted: `${key}: ${sourceFor(made)}`,
    };
  },
};
