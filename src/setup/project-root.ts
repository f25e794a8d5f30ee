import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { clientHas } from '../catalog/client.ts';
import { memoize } from '../support/collections.ts';
import { isFolder, readTextOrNothing } from '../support/read-files.ts';

/** The top of the git work tree that holds `folder`. A home folder under git is no project. */
function workTreeOf(folder: string): string | undefined {
  for (
    let current = folder;
    current !== path.dirname(current) && current !== homedir();
    current = path.dirname(current)
  ) {
    if (existsSync(path.join(current, '.git'))) return current;
  }
  return undefined;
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

/** A folder and those above it, up to the top of its repository. */
export function foldersUpToRoot(project: string): string[] {
  const root = workTreeOf(project) ?? project;
  const folders = [project];
  for (let folder = project; folder.length > root.length; folder = path.dirname(folder))
    folders.push(path.dirname(folder));
  return folders;
}

/** Whether a repository's local settings also serve its subfolders and worktrees. */
export function sharesLocalSettings(root: string, version: string | null): boolean {
  if (!clientHas(version, 'localSettingsAtGitRoot') || process.platform === 'win32') return false;
  return statSync(root).uid === process.geteuid?.();
}
