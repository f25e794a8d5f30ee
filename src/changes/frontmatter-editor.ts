import { findField, frontmatterField } from '../setup/frontmatter.ts';
import type { Editor } from './editor.ts';
import { applySplice, lineEndingOf, type Splice } from './splice.ts';

/** Replaces the word that is a field's value, and leaves any quotes and comments around it. */
function replacement(text: string, key: string, value: string): Splice | undefined {
  const field = findField(text, key);
  if (!field) return undefined;
  const [, before = '', word = ''] = /^(\s*(?:[>|][+-]?\s+)?["']?)([\w~[\].:@-]+)/.exec(field.source) ?? [];
  const start = field.offset + field.label.length + before.length;
  if (word) return { offset: start, removed: word, inserted: value };
  const empty = /^(?:[ \t]*(?:""|''))?/.exec(field.source)?.[0] ?? '';
  return { offset: start, removed: empty, inserted: ` ${value}` };
}

/** A new field goes after `name`, which every agent has. */
function insertion(text: string, key: string, value: string): Splice {
  const { offset = 0, label = '', source = '', indent = '' } = findField(text, 'name') ?? {};
  return {
    offset: offset + label.length + source.length,
    removed: '',
    inserted: `${lineEndingOf(text)}${indent}${key}: ${value}`,
  };
}

export const frontmatterEditor: Editor = {
  problemIn: (text) => (findField(text, 'name') ? null : { line: 1, reason: 'its frontmatter has no name' }),
  make(text, edit) {
    const [key = ''] = edit.path;
    if (frontmatterField(text, key) === edit.value) return null;
    const replacing = replacement(text, key, String(edit.value));
    return {
      made: { ...edit, previous: replacing?.removed ?? null, existingDepth: replacing ? 1 : 0 },
      splice: replacing ?? insertion(text, key, String(edit.value)),
    };
  },
  takeBack(text, { path: [key = ''], value, previous }) {
    const field = findField(text, key);
    const restoring = replacement(text, key, previous?.trim() ?? '');
    if (!field || !restoring || frontmatterField(text, key) !== value) return text;
    if (previous !== null) return applySplice(text, restoring);
    return text.slice(0, field.offset) + text.slice(field.offset).replace(/^.*\r?\n/, '');
  },
};
