/* The report's script runs this too. */
import type { Edit } from '../setup/edit.ts';

export const set = (value: unknown, ...path: string[]): Edit => ({ path, value, append: false });
export const add = (value: unknown, ...path: string[]): Edit => ({ path, value, append: true });

/** What an edit decides in its file. Two edits of one slot are the same, or rule each other out. */
export function slotOf({ path, value, append, renameTo }: Edit): string {
  return JSON.stringify([renameTo ? [renameTo] : path, append && value]);
}

/** In words, for an edit that no merging can make. */
function byHand({ path, value, append, remove, renameTo }: Edit): string | undefined {
  if (renameTo) return `Rename the key ${path[0]} to ${renameTo}.`;
  return remove && `Remove ${append ? `${JSON.stringify(value)} from ` : ''}${path.join('.')}.`;
}

/** The settings that make these edits, as one object to merge into a file. */
export function settingsOf(edits: readonly Edit[]): Record<string, unknown> {
  // No prototype, since a skill may be named `__proto__`.
  const root: Record<string, unknown> = Object.create(null);
  for (const { path, value, append } of edits.filter((edit) => !byHand(edit))) {
    const key = path.at(-1) ?? '';
    let parent = root;
    for (const step of path.slice(0, -1)) {
      parent[step] ??= Object.create(null);
      parent = parent[step] as Record<string, unknown>;
    }
    parent[key] = append ? [...((parent[key] as unknown[] | undefined) ?? []), value] : value;
  }
  return root;
}

/** What to paste into each file: strict JSON, or lines of frontmatter. What cannot be pasted gets a sentence of its own. */
export function snippetsOf(
  writes: readonly { file: string; edit: Edit; isFrontmatter: boolean }[],
): { file: string; text: string }[] {
  return [...Map.groupBy(writes, ({ file }) => file)].flatMap(([file, own]) => {
    const edits = own.map(({ edit }) => edit).filter((edit) => !byHand(edit));
    const lines = edits.map(({ path, value }) => `${path[0]}: ${value}`);
    const pasted = own[0]?.isFrontmatter ? lines.join('\n') : JSON.stringify(settingsOf(edits), null, 2);
    return [edits.length > 0 ? pasted : [], own.flatMap(({ edit }) => byHand(edit) ?? [])]
      .flat()
      .map((text) => ({ file, text }));
  });
}
