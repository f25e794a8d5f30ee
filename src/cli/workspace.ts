import { realpathSync } from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';
import { ingest } from '../ingest/ingest.ts';
import { checkConfigDir, defaultConfigDir } from '../setup/locations.ts';
import { projectOf } from '../setup/project-root.ts';
import { type Store, withStore } from '../store/database.ts';
import { hasUnsettledApply } from '../store/decisions.ts';
import { UsageError, UserError } from '../support/errors.ts';
import type { Scan } from '../transcript/find-files.ts';
import type { Options } from './options.ts';
import { confirm, progress } from './terminal.ts';

export function dataFile(name: string): string {
  return path.join(envPaths('cc-tool-audit', { suffix: '' }).data, name);
}

export function databaseFile({ db }: Options): string {
  return db === undefined ? dataFile('audit.db') : path.resolve(db);
}

export function configDirsOf({ configDir }: Options): [string, ...string[]] {
  const dirs = configDir?.map((dir) => path.resolve(dir)) ?? [defaultConfigDir()];
  for (const dir of dirs) checkConfigDir(dir);
  const real = dirs.map((dir) => realpathSync(dir));
  return dirs.filter((_, index) => real.indexOf(real[index] as string) === index) as [string, ...string[]];
}

/** These commands work on the user's own things and name them, so either option would be a false promise. */
export function refuseDemoAndRedact(command: string, options: Options): void {
  const option = (['demo', 'redact'] as const).find((name) => options[name]);
  if (option) throw new UsageError(`--${option} does not go with ${command}.`);
}

export function withDatabase<T>(options: Options, use: (store: Store) => Promise<T>): Promise<T> {
  return withStore(databaseFile(options), use);
}

export async function ingestWithProgress(store: Store, configDirs: string[], quiet = false): Promise<Scan> {
  // The editors are slow to load, and seldom needed.
  if (await hasUnsettledApply(store.db)) await (await import('../changes/settle.ts')).settleApplies(store);
  const { update, end } = progress(quiet);
  const summary = await ingest(store, { configDirs, projectOf, onProgress: update }).finally(end);
  const root = summary.unreadable.find((entry) => configDirs.some((dir) => entry.path === path.join(dir, 'projects')));
  if (root) throw new UserError(`${root.path} cannot be read (${root.reason}), so there is no history to go by.`);
  return summary;
}

export async function isApproved(question: string, { yes }: { yes?: boolean }): Promise<boolean> {
  if (yes) return true;
  if (!process.stdin.isTTY)
    throw new UsageError('There is no terminal to ask in, so nothing was changed. Add --yes to go ahead.');
  return confirm(question);
}
