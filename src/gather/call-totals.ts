import { sql } from 'kysely';
import type { Scope } from './scope.ts';

export type CallTotal = Awaited<ReturnType<typeof callTotals>>[number];

/** Each transcript's calls, by tool. */
export function callTotals({ db, shown }: Scope) {
  return db
    .selectFrom('calls')
    .select(({ fn }) => [
      'transcriptId',
      'tool',
      fn.countAll<number>().as('calls'),
      sql<number>`count(failure)`.as('failures'),
    ])
    .where(shown())
    .groupBy(['transcriptId', 'tool'])
    .execute();
}
