import { sql } from 'kysely';
import { DAY_MS } from '../support/format.ts';
import type { Flag } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

export type UseRow = Awaited<ReturnType<typeof uses>>[number];

/** What each transcript used, and how, by day. It covers all history, since advice does, and copies too, since a gateway may reuse ids. */
export function uses({ db, shown }: Scope) {
  return db
    .selectFrom('uses')
    .select(({ fn }) => [
      'transcriptId',
      'kind',
      'name',
      'how',
      sql<Flag>`${shown()}`.as('shown'),
      fn.countAll<number>().as('count'),
      fn.max('at').as('lastAt'),
    ])
    .groupBy(['transcriptId', 'name', 'kind', 'how', 'shown', sql`at / ${sql.lit(DAY_MS)}`])
    .execute();
}
