import type { Database } from '../store/database.ts';

/** Every project that a stored conversation belongs to. */
export async function storedProjects(db: Database): Promise<string[]> {
  const rows = await db.selectFrom('conversations').select('project').distinct().orderBy('project').execute();
  return rows.flatMap(({ project }) => project ?? []);
}
