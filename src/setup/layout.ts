import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isFolder, namesIn } from '../support/read-files.ts';

/** A file that defines a skill, an agent or a rule, and the name that its place gives it. */
export interface Located {
  file: string;
  segments: string[];
  /** The `name` in its frontmatter replaces the last segment. */
  namesItself?: boolean;
}

const SKILL_FILE = 'SKILL.md';

/** A Markdown file, or those at any depth in a folder. */
export function markdownFiles(place: string, seen = new Set<string>()): Located[] {
  if (!isFolder(place)) return place.endsWith('.md') ? [{ file: place, segments: [path.basename(place, '.md')] }] : [];
  const real = realpathSync(place);
  if (seen.has(real)) return [];
  seen.add(real);
  return namesIn(place).flatMap((name) => {
    const inner = path.join(place, name);
    return markdownFiles(inner, seen).map((found) =>
      found.file === inner ? found : { ...found, segments: [name, ...found.segments] },
    );
  });
}

/** Among commands, a skill's file goes by its folder. */
export function commandFiles(place: string): Located[] {
  return markdownFiles(place).map(({ file, segments }) => ({
    file,
    segments: path.basename(file) === SKILL_FILE && segments.length > 1 ? segments.slice(0, -1) : segments,
  }));
}

export function skillFiles(folder: string): Located[] {
  return namesIn(folder).map((name) => ({ file: path.join(folder, name, SKILL_FILE), segments: [name] }));
}

/** The skill that a folder is itself, if it is one. */
export function ownSkill(folder: string): Located | undefined {
  const file = path.join(folder, SKILL_FILE);
  return existsSync(file) ? { file, segments: [path.basename(folder)], namesItself: true } : undefined;
}
