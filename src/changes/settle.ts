import { existsSync, rmSync } from 'node:fs';
import type { Store } from '../store/database.ts';
import { hasUnsettledApply, saveApply } from '../store/decisions.ts';
import { unique } from '../support/collections.ts';
import { UserError } from '../support/errors.ts';
import { temporaryFor } from '../support/write-whole.ts';
import { editorOf } from './editors.ts';
import { type ApplyRecord, type FileRecord, isWantedBy, loadRecords, readRecorded, without } from './records.ts';
import { type Rewrite, removeOwnFolder, rewriteAll } from './user-files.ts';

/*
 * Files and database cannot change in one step. So the actions at stake are first marked as unsettled, and count for
 * nothing while they are. If the run ends before it has cleared the marks, the next one asks the files.
 */

const idsOf = (actions: ApplyRecord['actions']): Set<string> => new Set(actions.map(({ id }) => id));

function marked(record: ApplyRecord, ids: ReadonlySet<string>, unsettledBy: number | undefined): ApplyRecord {
  return {
    ...record,
    actions: record.actions.map((action) => (ids.has(action.id) ? { ...action, unsettledBy } : action)),
  };
}

/** Whether the file has each of the edits, or null while it cannot be asked. */
function checkerFor(record: FileRecord, writers: number[]): ((edit: FileRecord['edits'][number]) => boolean) | null {
  try {
    for (const leftover of writers.map((writer) => temporaryFor(record.file, writer)))
      if (existsSync(leftover)) rmSync(leftover);
    const text = readRecorded(record);
    if (text === null) {
      removeOwnFolder(record);
      return () => false;
    }
    const editor = editorOf(record.file);
    return editor.obstacleIn(text, []) ? null : (edit) => editor.make(text, edit) === null;
  } catch {
    return null;
  }
}

function settled(record: ApplyRecord): ApplyRecord {
  const open = record.actions.filter(({ unsettledBy }) => unsettledBy !== undefined);
  const writers = unique(open.flatMap(({ unsettledBy }) => unsettledBy ?? []));
  const [present, absent] = [new Set<string>(), new Set<string>()];
  const isOpen = isWantedBy(idsOf(open));
  for (const file of record.files) {
    const edits = file.edits.filter(isOpen);
    const has = edits.length > 0 && checkerFor(file, writers);
    if (has) for (const edit of edits) for (const id of edit.by) (has(edit) ? present : absent).add(id);
  }
  return marked(without(record, absent), present, undefined);
}

/** Makes the records agree with the files after an apply or undo that did not finish, and removes what it left. */
export async function settleApplies(store: Store): Promise<void> {
  if (!(await hasUnsettledApply(store.db))) return;
  await store.write(async () => {
    for (const record of await loadRecords(store.db)) await saveApply(store.db, settled(record));
  });
}

export interface Transition {
  rewrites: readonly Rewrite[];
  /** Each record as it stands while the files are written, the actions at stake, and what it is afterwards. */
  records: { during: ApplyRecord; ids: ReadonlySet<string>; after: ApplyRecord }[];
}

/** Changes files and records so that they agree again after a kill at any moment. */
export async function carryOut<Planned extends Transition>(
  store: Store,
  plan: () => Promise<Planned>,
): Promise<Planned> {
  const { db } = store;
  const transition = await store.write(async () => {
    const planned = await plan();
    for (const { during, ids } of planned.records) await saveApply(db, marked(during, ids, process.pid));
    return planned;
  });
  if (transition.records.length === 0) return transition;
  try {
    // The lock keeps other runs from settling what is still being written.
    await store.write(async () => {
      if (!(await hasUnsettledApply(db, process.pid)))
        throw new UserError('Another run used the database at the same moment. Nothing was changed; run again.');
      rewriteAll(transition.rewrites);
      for (const { after } of transition.records) await saveApply(db, after);
    });
  } catch (error) {
    await settleApplies(store);
    throw error;
  }
  return transition;
}
