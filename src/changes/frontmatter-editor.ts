import { FRONTMATTER, fieldPattern, frontmatterField } from '../setup/frontmatter.ts';
import type { Editor } from './editor.ts';
import { applySplice, lineEndingOf } from './splice.ts';

/** Where a field stands, or where a new one would go: at the end of the frontmatter. */
function locate(text: string, key: string): { offset: number; source: string | null } {
  const [, fence = '', fields = ''] = FRONTMATTER.exec(text) ?? [];
  const field = fieldPattern(key).exec(fields);
  return { offset: fence.length + (field?.index ?? fields.length), source: field?.[0] ?? null };
}

export const frontmatterEditor: Editor = {
  problemIn: (text) => (FRONTMATTER.test(text) ? null : { line: 1, reason: 'it has no frontmatter' }),
  make(text, edit) {
    const [key = ''] = edit.path;
    if (frontmatterField(text, key) === edit.value) return null;
    const { offset, source } = locate(text, key);
    const inserted = `${key}: ${edit.value}${source === null ? lineEndingOf(text) : ''}`;
    return {
      made: { ...edit, previous: source, existingDepth: 0 },
      splice: { offset, removed: source ?? '', inserted },
    };
  },
  takeBack(text, { path: [key = ''], value, previous }) {
    const { offset, source } = locate(text, key);
    if (source === null || frontmatterField(text, key) !== value) return text;
    const lineEnd = /^\r?\n/.exec(text.slice(offset + source.length))?.[0] ?? '';
    return applySplice(text, {
      offset,
      removed: source + lineEnd,
      inserted: previous === null ? '' : previous + lineEnd,
    });
  },
};
