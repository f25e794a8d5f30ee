import {
  chownSync,
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';

/** Where a path leads once links are followed, also if its end does not exist yet. */
export function realPathOf(file: string): string {
  return existsSync(file) || file === path.dirname(file)
    ? realpathSync(file)
    : path.join(realPathOf(path.dirname(file)), path.basename(file));
}

export function isInside(file: string, folder: string): boolean {
  return realPathOf(file).startsWith(realPathOf(folder) + path.sep);
}

/**
 * Replaces a file whole or not at all, through links, keeping its owner and, unless given one, its mode.
 * `write-file-atomic` would do, but on a nearly full disk it takes a short write for success and installs half a file.
 */
export function writeWhole(file: string, text: string, mode?: number): void {
  const target = realPathOf(file);
  const temporary = `${target}.${process.pid}.tmp`;
  const old = statSync(target, { throwIfNoEntry: false });
  const wantedMode = mode ?? old?.mode;
  const fd = openSync(temporary, 'w', wantedMode);
  try {
    try {
      writeFileSync(fd, text);
      if (wantedMode !== undefined) fchmodSync(fd, wantedMode);
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
    if (old && process.getuid?.() === 0) chownSync(temporary, old.uid, old.gid);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
