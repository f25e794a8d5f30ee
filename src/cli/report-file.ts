import { mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { defaultConfigDir } from '../setup/locations.ts';
import { errorMessage, UsageError, UserError } from '../support/errors.ts';
import { namesIn } from '../support/read-files.ts';
import { isInside, realPathOf, writeWhole } from '../support/write-whole.ts';
import type { Options } from './options.ts';
import { databaseFile, dataFile } from './workspace.ts';

/** Where the report goes. No input is ever HTML, so anything else that is already there is refused. */
export function reportFileFor(options: Options): string {
  if (options.out === undefined)
    return dataFile(`${options.demo ? 'demo' : 'report'}${options.redact ? '-redacted' : ''}.html`);
  const file = path.resolve(options.out);
  const real = realPathOf(file);
  const stats = statSync(real, { throwIfNoEntry: false });
  const database = realPathOf(databaseFile(options));
  const holdsOtherData = (): boolean | undefined =>
    stats && (!stats.isFile() || (stats.size > 0 && !readFileSync(real).subarray(0, 20).includes('<!doctype html>')));
  const inConfig = (options.configDir ?? [defaultConfigDir()]).some((dir) => isInside(real, path.resolve(dir)));
  if (
    ['', '-journal', '-wal', '-shm'].some((suffix) => real === database + suffix) ||
    (/\.html?$/i.test(real) ? stats?.isDirectory() : holdsOtherData() || inConfig)
  ) {
    throw new UsageError(`--out ${file} is not a report, and may be an input. Name an .html file.`);
  }
  return file;
}

/** Deletes the reports in the data folder that show real history, with any that a killed run left half written. */
export function removeReports(): void {
  for (const name of namesIn(dataFile('.')))
    if (/^\.?report(?:-redacted)?\.html/.test(name)) rmSync(dataFile(name), { force: true });
}

export function writeReport(file: string, html: string): void {
  try {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeWhole(file, html, 0o600);
  } catch (error) {
    throw new UserError(`Could not write the report ${file}: ${errorMessage(error)}.`);
  }
}
