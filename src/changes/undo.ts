import type { Action } from '../plan/action.ts';
import type { Store } from '../store/database.ts';
import { digest } from '../support/digest.ts';
import { realPathOf } from '../support/write-whole.ts';
import { takeEditsBack } from './editors.ts';
import {
  type ApplyRecord,
  type FileRecord,
  isWantedBy,
  loadRecords,
  MissingFile,
  type RecordedEdit,
  readRecorded,
  without,
} from './records.ts';
import { carryOut, settleApplies } from './settle.ts';
import { reverseSplices } from './splice.ts';
import { checkRewrite, isLink, type Rewrite } from './user-files.ts';

export interface UndoneFile extends Rewrite {
  /** `restored` is to the byte; `edited` has lost only the keys in question. */
  outcome: 'restored' | 'edited' | 'untouched' | 'missing';
}

/** Some edits of one apply to one file. */
interface Share {
  record: FileRecord;
  edits: RecordedEdit[];
}

const NO_SETTINGS = /^\s*(?:\{\s*\}\s*)?$/;

/** `shares` are newest first. */
function undoFile(newest: FileRecord, shares: readonly Share[], skipsMissing: boolean): UndoneFile {
  const { file, ownsFolder, existed } = newest;
  let before: string | null = null;
  try {
    before = readRecorded(newest);
  } catch (error) {
    if (!skipsMissing || !(error instanceof MissingFile)) throw error;
  }
  if (before === null) return { file, ownsFolder, before, after: null, outcome: 'missing' };

  let [text, outcome]: [string, UndoneFile['outcome']] = [before, 'restored'];
  for (const { record, edits } of shares) {
    const isExact = edits.length === record.edits.length && digest(text) === record.afterDigest;
    text = isExact ? reverseSplices(text, record.splices) : takeEditsBack(file, text, edits, record.openings);
    if (!isExact) outcome = text === before ? 'untouched' : 'edited';
  }
  const isSpent = !existed && text !== before && NO_SETTINGS.test(text);
  if (!isSpent) return { file, ownsFolder, before, after: text, outcome };
  // A link in the place of a file that we made is the user's, and so is what it leads to.
  return { file, ownsFolder, before, after: isLink(file) ? '{}\n' : null, outcome: 'restored' };
}

export interface UndoOptions {
  /** Picks from all that is applied. Without it, the last apply is taken back. */
  select?: (applied: Action[]) => readonly Action[];
  /** Gives up the record of files that are not there. */
  skipsMissing: boolean;
}

function choose(records: ApplyRecord[], select: UndoOptions['select']): { during: ApplyRecord; ids: Set<string> }[] {
  const selected = select && new Set(select(records.flatMap(({ actions }) => actions)).map(({ id }) => id));
  return (selected ? records.toReversed() : records.slice(-1)).flatMap((during) => {
    const ids = during.actions.map(({ id }) => id).filter((id) => selected?.has(id) ?? true);
    return ids.length > 0 ? [{ during, ids: new Set(ids) }] : [];
  });
}

/** Takes actions back in every file or in none. */
export async function undo(store: Store, options: UndoOptions): Promise<{ ids: string[]; files: UndoneFile[] }> {
  await settleApplies(store);
  const { records, files } = await carryOut(store, async () => {
    const chosen = choose(await loadRecords(store.db), options.select);
    const shares = chosen
      .flatMap(({ during, ids }) =>
        during.files.map((record) => ({ record, edits: record.edits.filter(isWantedBy(ids)) })),
      )
      .filter(({ edits }) => edits.length > 0);
    const undone = [...Map.groupBy(shares, ({ record }) => realPathOf(record.file)).values()].flatMap((own) =>
      own[0] ? [undoFile(own[0].record, own, options.skipsMissing)] : [],
    );
    const rewrites = undone.filter(({ before, after }) => before !== after);
    rewrites.forEach(checkRewrite);
    const after = chosen.map((entry) => ({ ...entry, after: without(entry.during, entry.ids) }));
    return { rewrites, records: after, files: undone };
  });
  return { ids: [...new Set(records.flatMap(({ ids }) => [...ids]))], files };
}
