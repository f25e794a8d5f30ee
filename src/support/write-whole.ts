import {
  chownSync,
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { errorCode } from './errors.ts';
import { namesIn } from './read-files.ts';

/** Where a path leads once links are followed, also if its end does not exist yet. */
export function realPathOf(file: string): string {
  return existsSync(file) || file === path.dirname(file)
    ? realpathSync(file)
    : path.join(realPathOf(path.dirname(file)), path.basename(file));
}

export function isInside(file: string, folder: string): boolean {
  return realPathOf(file).startsWith(realPathOf(folder) + path.sep);
}

const TEMPORARY = /\.cc-tool-audit-(\d+)\.tmp$/;
const isRoot = (): boolean => process.getuid?.() === 0;

/** Where a process writes the next text of a file. */
export function temporaryFor(file: string, processId: number): string {
  return `${realPathOf(file)}.cc-tool-audit-${processId}.tmp`;
}

function hasEnded(processId: number): boolean {
  try {
    // Signal 0 only asks.
    return !process.kill(processId, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/** A run that was killed while writing has left its temporary file. */
function removeLeftovers(target: string): void {
  const folder = path.dirname(target);
  for (const name of namesIn(folder).filter((sibling) => sibling.startsWith(path.basename(target)))) {
    const writer = Number(TEMPORARY.exec(name)?.[1]);
    if (writer === process.pid || (writer && hasEnded(writer))) rmSync(path.join(folder, name), { force: true });
  }
}

/** Never recursive, so that a folder that is gone is not brought back. What root makes in a user's folder is the user's. */
export function makeFolder(folder: string): void {
  const { uid, gid } = statSync(path.dirname(folder));
  mkdirSync(folder);
  if (isRoot()) chownSync(folder, uid, gid);
}

/**
 * Replaces a file whole or not at all, through links, keeping its owner and group and, unless given one, its mode.
 * `write-file-atomic` would do, but on a nearly full disk it takes a short write for success and installs half a file.
 */
export function writeWhole(file: string, text: string, mode?: number): void {
  const target = realPathOf(file);
  const temporary = temporaryFor(target, process.pid);
  const old = statSync(target, { throwIfNoEntry: false });
  const isUsersFile = mode === undefined;
  const owner = isRoot() ? (old ?? (isUsersFile && statSync(path.dirname(target)))) : isUsersFile && old;
  const wantedMode = mode ?? old?.mode;
  removeLeftovers(target);
  const fd = openSync(temporary, 'wx', wantedMode);
  try {
    try {
      const { uid, gid } = fstatSync(fd);
      if (owner && (owner.uid !== uid || owner.gid !== gid)) fchownSync(fd, owner.uid, owner.gid);
      writeFileSync(fd, text);
      if (wantedMode !== undefined) fchmodSync(fd, wantedMode);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
