import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Action } from '../plan/action.ts';
import { editOf } from '../plan/kinds/index.ts';
import type { Edit } from '../setup/edit.ts';
import { managedDir } from '../setup/locations.ts';
import type { Store } from '../store/database.ts';
import { applies, deleteApply, recordApply } from '../store/decisions.ts';
import { compareText, groupBy } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';
import { isInside, realPathOf } from '../support/write-whole.ts';
import type { Editor, MadeEdit } from './editor.ts';
import { frontmatterEditor } from './frontmatter-editor.ts';
import { jsonEditor } from './json-editor.ts';
import { applySplice, joinSplices, reverseSplices, type Splice } from './splice.ts';
import { type Rewrite, readExactly, rewriteAll } from './user-files.ts';

export interface FileChange extends Rewrite {
  after: string;
  /** Each with the key that it is under. */
  splices: (Splice & { under: string })[];
  edits: MadeEdit[];
}

/** What `undo` needs. Settings files hold secrets, so it is the changes and never a copy. */
type UndoRecord = Pick<FileChange, 'file' | 'ownsFolder' | 'splices' | 'edits'> & {
  existed: boolean;
  afterDigest: string;
};

function editorFor(file: string, text: string, edits: readonly Edit[]): Editor {
  const editor = file.endsWith('.md') ? frontmatterEditor : jsonEditor;
  const problem = editor.problemIn(text, edits);
  if (problem)
    throw new UserError(
      `${file}, line ${problem.line}: ${problem.reason}. Nothing was changed; mend it and run again.`,
    );
  return editor;
}

function changeFile(file: string, edits: Edit[]): FileChange {
  const before = readExactly(file);
  const change: FileChange = {
    file,
    before,
    after: before ?? '',
    ownsFolder: !existsSync(path.dirname(file)),
    splices: [],
    edits: [],
  };
  const editor = editorFor(file, change.after, edits);
  for (const edit of edits.toSorted((a, b) => compareText(a.path.join(), b.path.join()))) {
    const { splice, made } = editor.make(change.after, edit) ?? {};
    if (!splice || !made) continue;
    change.after = applySplice(change.after, splice);
    change.edits.push(made);
    const last = change.splices.at(-1);
    const under = edit.path.slice(0, made.existingDepth).join('.');
    const joined = last && under.startsWith(last.under) && joinSplices(last, splice);
    if (joined) Object.assign(last, joined);
    else change.splices.push({ ...splice, under });
  }
  return change;
}

/** Works out the new text of each file, and writes nothing. */
export function prepareChanges(actions: readonly Action[], model: string): FileChange[] {
  for (const { file, configDir } of actions) {
    if ([managedDir(), path.join(configDir, 'plugins')].some((folder) => isInside(file, folder))) {
      throw new UserError(
        `${file} leads to managed settings or into a plugin, which are never changed. Nothing was changed.`,
      );
    }
  }
  // Two paths may be links to one file.
  return [...groupBy(actions, ({ file }) => realPathOf(file))]
    .map(([real, own]) =>
      changeFile(
        own[0]?.file ?? real,
        own.map((action) => editOf(action, model)),
      ),
    )
    .filter(({ edits }) => edits.length > 0);
}

export async function applyChanges(
  store: Store,
  actions: readonly Action[],
  changes: readonly FileChange[],
): Promise<void> {
  const records = changes.map(
    ({ file, ownsFolder, splices, edits, before, after }): UndoRecord => ({
      file,
      ownsFolder,
      splices,
      edits,
      existed: before !== null,
      afterDigest: digest(after),
    }),
  );
  // Recorded first, so that even an apply that is killed half way can be undone.
  const id = await recordApply(store, actions, records);
  try {
    rewriteAll(changes);
  } catch (error) {
    await deleteApply(store, id);
    throw error;
  }
}

function undoFile({
  file,
  ownsFolder,
  splices,
  edits,
  existed,
  afterDigest,
}: UndoRecord): Rewrite & { exact: boolean } {
  const before = readExactly(file);
  if (before === null) return { file, ownsFolder, before, after: null, exact: !existed };
  if (digest(before) === afterDigest)
    return { file, ownsFolder, before, after: existed ? reverseSplices(before, splices) : null, exact: true };
  const { takeBack } = editorFor(file, before, []);
  return {
    file,
    ownsFolder,
    before,
    after: edits.reduceRight((text, made) => takeBack(text, made), before),
    exact: false,
  };
}

/** Takes the last apply back. A file is `exact` if it is as it was, and otherwise has lost only our keys. */
export async function undoLastApply(store: Store): Promise<{ file: string; exact: boolean }[] | null> {
  const last = (await applies(store.db)).at(-1);
  if (!last) return null;
  const rewrites = (JSON.parse(last.files) as UndoRecord[]).map(undoFile);
  rewriteAll(rewrites.filter(({ before, after }) => before !== after));
  await deleteApply(store, last.id);
  return rewrites;
}
