import { type UndoneFile, undo } from '../../changes/undo.ts';
import { selectActions } from '../../plan/action.ts';
import { counted, list } from '../../support/format.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { refuseDemoAndRedact, withDatabase } from '../workspace.ts';

const MOST_FILES = 20;

const WORDING: Record<UndoneFile['outcome'], (files: string) => string> = {
  restored: (files) => `Restored ${files}`,
  edited: (files) => `Took the change out of ${files}, and kept the rest`,
  untouched: (files) => `Left ${files} alone: the change is no longer there`,
  missing: (files) => `Found nothing left of ${files}`,
};

export async function undoCommand(words: string[], options: Options & { skipMissing?: boolean }): Promise<void> {
  refuseDemoAndRedact('undo', options);
  const { ids, files } = await withDatabase(options, (store) =>
    undo(store, {
      select: words.length > 0 ? (applied) => selectActions(applied, words, 'The record of applies') : undefined,
      skipsMissing: options.skipMissing ?? false,
    }),
  );
  if (ids.length === 0) return print('Nothing to undo.');
  const lines = [...Map.groupBy(files, ({ outcome }) => outcome)].flatMap(([outcome, own]) =>
    (own.length > MOST_FILES ? [counted(own.length, 'file')] : own.map(({ file }) => file)).map(WORDING[outcome]),
  );
  print(...lines, `Took back ${list(ids)}.`);
}
