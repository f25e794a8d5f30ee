import { memoize, unique } from './collections.ts';
import { baseName } from './format.ts';

/** Names each project by its folder, with the nearest parent folder that tells it from its namesakes. */
export function projectNamer(projects: Iterable<string>): (project: string) => string {
  const namesakes = Map.groupBy(unique(projects), baseName);
  const foldersOf = memoize((project: string) => project.split(/[/\\]/).reverse());
  return memoize((project: string) => {
    const others = (namesakes.get(baseName(project)) ?? []).filter((other) => other !== project).map(foldersOf);
    const telling = foldersOf(project).find((folder, depth) => others.every((other) => other[depth] !== folder));
    return others.length === 0 ? baseName(project) : telling ? `${baseName(project)} (${telling})` : project;
  });
}
