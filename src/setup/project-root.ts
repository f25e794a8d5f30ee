import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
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

/** One such file serves a whole repository, its subfolders and worktrees included. */
export function localSettingsFile(project: string): string {
  return path.join(workTreeOf(project) ?? project, '.claude', 'settings.local.json');
}
