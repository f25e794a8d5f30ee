import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Action } from '../plan/action.ts';
import { slotOf } from '../plan/edits.ts';
import { editOf } from '../plan/kinds/index.ts';
import type { Edit } from '../setup/edit.ts';
import { managedDir } from '../setup/locations.ts';
import type { Store } from '../store/database.ts';
import { nextApplyId } from '../store/decisions.ts';
import { compareText, memoize, unique } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';
import { isInside, realPathOf } from '../support/write-whole.ts';
import { makeEdits } from './editors.ts';
import { type FileRecord, inodeFor, loadRecords } from './records.ts';
import { carryOut } from './settle.ts';
import { checkRewrite, type Rewrite, readExactly } from './user-files.ts';

export interface FileChange extends Rewrite, Pick<FileRecord, 'splices' | 'edits' | 'openings'> {
  after: string;
}

function refuseProtected(file: string, actions: readonly Action[]): void {
  const plugins = unique(actions.map(({ configDir }) => configDir)).map((folder) => path.join(folder, 'plugins'));
  if ([managedDir(), ...plugins].some((folder) => isInside(file, folder)))
    throw new UserError(
      `${file} leads to managed settings or into a plugin, which are never changed. Nothing was changed.`,
    );
}

/** Actions that reach one file by different links may want the same edit. */
function editsWantedBy(actions: readonly Action[], model: string): (Edit & { by: string[] })[] {
  const wanted = new Map<string, Edit & { by: string[] }>();
  for (const action of actions) {
    const edit = editOf(action, model);
    const key = slotOf(edit);
    wanted.set(key, { ...edit, by: [...(wanted.get(key)?.by ?? []), action.id] });
  }
  return [...wanted.values()].sort((a, b) => compareText(a.path.join(), b.path.join()));
}

/** Works out the new text of each file, and writes nothing. */
export function prepareChanges(actions: readonly Action[], model: string): FileChange[] {
  const realPath = memoize(realPathOf);
  const changes = [...Map.groupBy(actions, ({ file }) => realPath(file))]
    .map(([real, own]): FileChange => {
      const file = own[0]?.file ?? real;
      refuseProtected(file, own);
      const before = readExactly(file);
      const ownsFolder = !existsSync(path.dirname(file));
      return { file, before, ownsFolder, ...makeEdits(file, before ?? '', editsWantedBy(own, model)) };
    })
    .filter(({ edits }) => edits.length > 0);
  changes.forEach(checkRewrite);
  return changes;
}

/** Those that the files lack. */
export function actionsIn(changes: readonly FileChange[], actions: readonly Action[]): Action[] {
  const ids = new Set(changes.flatMap(({ edits }) => edits.flatMap(({ by }) => by)));
  return actions.filter(({ id }) => ids.has(id));
}

/** Whichever apply is undone last has to clear away what the first one made. */
function recordOf(change: FileChange, earlier: FileRecord | undefined): FileRecord {
  const { file, before, after, splices, edits } = change;
  const first = before === null ? undefined : earlier;
  const ownsFolder = first?.ownsFolder ?? change.ownsFolder;
  return {
    file,
    existed: first?.existed ?? before !== null,
    ownsFolder,
    openings: [...change.openings, ...(first?.openings ?? [])],
    inode: inodeFor({ file, ownsFolder }),
    edits,
    splices,
    afterDigest: digest(after),
  };
}

export async function applyChanges(store: Store, actions: Action[], changes: readonly FileChange[]): Promise<void> {
  await carryOut(store, async () => {
    const recorded = (await loadRecords(store.db)).flatMap(({ files }) => files);
    const latest = new Map(recorded.map((record) => [realPathOf(record.file), record]));
    const files = changes.map((change) => recordOf(change, latest.get(realPathOf(change.file))));
    const record = { id: await nextApplyId(store.db), actions, files };
    return {
      rewrites: changes,
      records: [{ during: record, ids: new Set(actions.map(({ id }) => id)), after: record }],
    };
  });
}
