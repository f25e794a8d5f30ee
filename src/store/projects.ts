import { existsHere } from '../setup/project-root.ts';
import { realPathOf } from '../support/write-whole.ts';
import type { Database } from './database.ts';

const WINDOWS_PATH = /^(?:[a-z]:[/\\]|\\\\)/i;

/** The same for every spelling of a folder: through a link, with accents composed or not, and on Windows in any case. */
export function folderKey(folder: string): string {
  const path = (existsHere(folder) ? realPathOf(folder) : folder).normalize();
  return WINDOWS_PATH.test(path) ? path.toLowerCase().replaceAll('/', '\\') : path;
}

/** Gives each project one spelling: one that exists here, else its commonest. */
export async function unifyProjects(db: Database): Promise<void> {
  const spellings = await db
    .selectFrom('transcripts')
    .select('project')
    .where('project', 'is not', null)
    .$narrowType<{ project: string }>()
    .groupBy('project')
    .orderBy(({ fn }) => fn.countAll(), 'desc')
    .orderBy('project')
    .execute();
  for (const same of Map.groupBy(
    spellings.map(({ project }) => project),
    folderKey,
  ).values()) {
    if (same.length === 1) continue;
    const project =
      same.find((folder) => existsHere(folder) && realPathOf(folder) === folder) ?? same.find(existsHere) ?? same[0];
    await db.updateTable('transcripts').set({ project }).where('project', 'in', same).execute();
  }
}
