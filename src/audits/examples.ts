import { compareText, maxBy } from '../support/collections.ts';
import type { Context } from './audit.ts';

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

/** The file and line of the newest of some facts, as the one most likely to be on disk still. */
export function exampleOf({ pathOf }: Context, facts: readonly Located[]): Example {
  const newest = maxBy(facts, ({ at }) => at)?.at;
  const [fact] = facts.filter(({ at }) => at === newest).sort((a, b) => compareText(a.id, b.id));
  return { file: fact ? pathOf(fact.fileId) : null, line: fact?.line ?? null };
}
