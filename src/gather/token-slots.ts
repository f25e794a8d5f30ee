import { sql } from 'kysely';
import type { Scope } from './scope.ts';

export const SLOT_MS = 5 * 60_000;

/** The tokens of each five minutes, in order. Fresh ones are all but cache reads. */
export function tokenSlots({ db, shown }: Scope) {
  return db
    .selectFrom('requests')
    .select([
      sql<number>`at / ${sql.lit(SLOT_MS)}`.as('slot'),
      sql<number>`sum(input + output + cacheWrite)`.as('fresh'),
      sql<number>`sum(cacheRead)`.as('read'),
    ])
    .where('at', '>', 0)
    .where(shown())
    .groupBy('slot')
    .orderBy('slot')
    .execute();
}

/** Requests after a gap that outlasted the cache, which wrote more than they read. */
export function idleRebuilds({ db, shown }: Scope) {
  return db
    .selectFrom('requests')
    .select(['model', 'fast', 'usOnly', 'cacheWrite', 'cacheWrite1h'])
    .where(sql<boolean>`cacheWrite > cacheRead and idleMs > iif(cacheWrite1h > 0, 3600000, 300000)`)
    .where(shown())
    .execute();
}
