import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { clientHas } from '../catalog/client.ts';
import { memoize } from '../support/collections.ts';
import { isFolder, readTextOrNothing } from '../support/read-files.ts';

/** A folder and all above it. */
export function ancestry(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestry(parent)];
}

const isWorkTree = memoize((folder: string) => existsSync(path.join(folder, '.git')));

/** Where the client looks for a project's skills and agents: up to the top of its repository, and short of the home folder. */
export function foldersOf(project: string): string[] {
  const [folders, home] = [ancestry(project), homedir()];
  const end = folders.findIndex((folder) => folder === home || isWorkTree(folder));
  return end < 0 ? folders : folders.slice(0, folders[end] === home ? end : end + 1);
}

/** The top of the git work tree that holds `folder`. A home folder under git is no project. */
export function workTreeOf(folder: string): string | undefined {
  return foldersOf(folder).find(isWorkTree);
}

export function existsHere(project: string): boolean {
  return path.isAbsolute(project) && isFolder(project);
}

/** The project that a working directory belongs to. A git worktree belongs to its repository. */
export const projectOf: (cwd: string) => string = memoize((cwd: string) => {
  const folder = cwd
    .replace(/[/\\]\.claude[/\\]worktrees[/\\][^/\\]+/, '')
    .replace(/(?<=[^:])[/\\]+$/, '')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  const workTree = existsHere(folder) ? workTreeOf(folder) : undefined;
  if (workTree === undefined) return folder;
  const link = readTextOrNothing(path.join(workTree, '.git')) ?? '';
  const repository = /^gitdir: (.*)[/\\]\.git[/\\]worktrees[/\\][^/\\]+$/.exec(link.trim())?.[1];
  return repository === undefined ? folder : path.resolve(workTree, repository, path.relative(workTree, folder));
});

/** Whether a repository's local settings also serve its subfolders and worktrees. */
export function sharesLocalSettings(root: string, version: string | null): boolean {
  if (!clientHas(version, 'localSettingsAtGitRoot') || process.platform === 'win32') return false;
  return statSync(root).uid === process.geteuid?.();
}
