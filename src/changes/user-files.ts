import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { errorCode, errorMessage, isMissing, UserError } from '../support/errors.ts';
import { isFolder, namesIn } from '../support/read-files.ts';
import { writeWhole } from '../support/write-whole.ts';

/** Null stands for no file. */
export interface Rewrite {
  file: string;
  before: string | null;
  after: string | null;
  /** The file's folder exists only for this file. */
  ownsFolder: boolean;
}

/** The text as it is on disk, byte order mark included. */
export function readExactly(file: string): string | null {
  try {
    const bytes = readFileSync(file);
    if (!isUtf8(bytes))
      throw new UserError(`${file} is not saved as UTF-8. Nothing was changed; save it as UTF-8 and run again.`);
    return bytes.toString('utf8');
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (!isMissing(error)) throw new UserError(`${file} cannot be read (${errorCode(error)}). Nothing was changed.`);
    if (isFolder(path.dirname(file)) && lstatSync(file, { throwIfNoEntry: false }))
      throw new UserError(`${file} is a broken link. Nothing was changed; mend or remove it.`);
    return null;
  }
}

function put({ file, ownsFolder }: Rewrite, text: string | null): void {
  const folder = path.dirname(file);
  if (text === null) {
    rmSync(file, { force: true });
    if (ownsFolder && existsSync(folder) && namesIn(folder).length === 0) rmdirSync(folder);
    return;
  }
  // Never recursive: a project folder that is gone is not brought back.
  if (!existsSync(folder)) mkdirSync(folder);
  writeWhole(file, text);
}

/** Writes every file or none. */
export function rewriteAll(rewrites: readonly Rewrite[]): void {
  const stale = rewrites.find(({ file, before }) => readExactly(file) !== before);
  if (stale) throw new UserError(`${stale.file} has changed since it was read. Nothing was changed; run again.`);
  const done: Rewrite[] = [];
  for (const rewrite of rewrites) {
    try {
      put(rewrite, rewrite.after);
      done.push(rewrite);
    } catch (error) {
      for (const written of done.reverse()) put(written, written.before);
      throw new UserError(`Could not write ${rewrite.file}: ${errorMessage(error)}. No file was changed.`);
    }
  }
}
