import { isUtf8 } from 'node:buffer';
import { accessSync, constants, existsSync, lstatSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { errorCode, errorMessage, isMissing, UserError } from '../support/errors.ts';
import { isFolder, namesIn } from '../support/read-files.ts';
import { makeFolder, realPathOf, writeWhole } from '../support/write-whole.ts';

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
    if (isFolder(path.dirname(file)) && isLink(file))
      throw new UserError(`${file} is a broken link. Nothing was changed; mend or remove it.`);
    return null;
  }
}

export function isLink(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

function mayWrite(file: string): boolean {
  try {
    accessSync(file, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A file is replaced by a new one, which its folder allows even where the file itself says no. */
function objectionTo(file: string): string | null {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return null;
  // Root may write anything, so the mode is asked too.
  if (!mayWrite(file) || (stats.mode & 0o222) === 0) return 'is read-only';
  if (stats.nlink > 1) return 'has another hard link, which would keep the old text';
  const user = process.getuid?.() ?? 0;
  if (user === 0) return null;
  if (stats.uid !== user) return 'belongs to another user';
  // A new file gets the group of its maker or, on some systems, of its folder.
  const groups = [...(process.getgroups?.() ?? []), statSync(path.dirname(realPathOf(file))).gid];
  return groups.includes(stats.gid) ? null : 'belongs to a group that you are not in';
}

/** Fails unless the file is still as it was read, and is ours to replace. */
export function checkRewrite({ file, before }: Rewrite): void {
  if (readExactly(file) !== before)
    throw new UserError(`${file} has changed since it was read. Nothing was changed; run again.`);
  const objection = before !== null && objectionTo(file);
  if (objection) throw new UserError(`${file} ${objection}. Nothing was changed; mend that, or edit it by hand.`);
}

export function removeOwnFolder({ file, ownsFolder }: Pick<Rewrite, 'file' | 'ownsFolder'>): void {
  const folder = path.dirname(file);
  if (ownsFolder && isFolder(folder) && !isLink(folder) && namesIn(folder).length === 0) rmdirSync(folder);
}

function put(rewrite: Rewrite, text: string | null): void {
  const { file } = rewrite;
  if (text === null) {
    rmSync(file, { force: true });
    removeOwnFolder(rewrite);
    return;
  }
  if (!existsSync(path.dirname(file))) makeFolder(path.dirname(file));
  writeWhole(file, text);
}

/** Writes every file or none. */
export function rewriteAll(rewrites: readonly Rewrite[]): void {
  for (const [index, rewrite] of rewrites.entries()) {
    try {
      checkRewrite(rewrite);
      put(rewrite, rewrite.after);
    } catch (error) {
      for (const written of rewrites.slice(0, index).reverse()) put(written, written.before);
      if (error instanceof UserError) throw error;
      throw new UserError(`Could not write ${rewrite.file}: ${errorMessage(error)}. No file was changed.`);
    }
  }
}
