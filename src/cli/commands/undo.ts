import { undoLastApply } from '../../changes/changeset.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { refuseDemoAndRedact, withDatabase } from '../workspace.ts';

export async function undoCommand(options: Options): Promise<void> {
  refuseDemoAndRedact('undo', options);
  const files = await withDatabase(options, undoLastApply);
  print(
    ...(files?.map(({ file, exact }) =>
      exact ? `Restored ${file}` : `Took our keys out of ${file}, and kept your later edits`,
    ) ?? ['Nothing to undo.']),
  );
}
