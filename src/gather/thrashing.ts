import type { Scope } from './scope.ts';

/** Each time that the client stopped a turn because the context kept refilling after compactions, in all history. */
export function thrashing({ db }: Scope) {
  return db
    .selectFrom('events')
    .select('transcriptId')
    .where('kind', '=', 'thrashing')
    .where('copied', '=', 0)
    .execute();
}
