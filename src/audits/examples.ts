import { compareText, maxBy } from '../collections.ts';
import type { Database } from '../store/database.ts';

export interface Located {
  id: string;
  at: number;
  fileId: number;
  line: number;
}

export interface Example {
  file: string | null;
  line: number | null;
}

/** Gives the file and line of the newest of some facts, as the one most likely to be on disk still. */
export async function exampleFinder(db: Database): Promise<(facts: readonly Located[]) => Example> {
  const paths = new Map(
    (await db.selectFrom('files').select(['id', 'path']).execute()).map(({ id, path }) => [id, path]),
  );
  return (facts) => {
    const newest = maxBy(facts, ({ at }) => at)?.at;
    const [fact] = facts.filter(({ at }) => at === newest).sort((a, b) => compareText(a.id, b.id));
    return { file: paths.get(fact?.fileId ?? 0) ?? null, line: fact?.line ?? null };
  };
}
