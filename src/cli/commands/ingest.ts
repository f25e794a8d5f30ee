import type { Options } from '../options.ts';
import { notice } from '../terminal.ts';
import { configDirsOf, ingestWithProgress, refuseDemoAndRedact, withDatabase } from '../workspace.ts';

export async function ingestCommand(options: Options): Promise<void> {
  refuseDemoAndRedact('ingest', options);
  const configDirs = configDirsOf(options);
  const { unreadable } = await withDatabase(options, (store) => ingestWithProgress(store, configDirs, true));
  notice(...unreadable.map(({ path, reason }) => `Could not read ${path} (${reason}).`));
}
