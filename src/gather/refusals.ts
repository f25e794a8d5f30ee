import { sql } from 'kysely';
import type { Flag } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

/** Each time that a usage limit refused a request, in all history, oldest first. */
export function refusals({ db, shown }: Scope) {
  return db
    .selectFrom('events')
    .select(['at', sql<Flag>`${shown()}`.as('shown')])
    .where('kind', '=', 'limit-hit')
    .where('copied', '=', 0)
    .where('at', '>', 0)
    .orderBy('at')
    .execute();
}
