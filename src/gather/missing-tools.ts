import type { Scope } from './scope.ts';

/** Calls of a tool that the conversation did not have, in all history. */
export function missingTools({ db }: Scope) {
  return db
    .selectFrom('calls')
    .select(({ fn }) => ['transcriptId', 'tool', fn.countAll<number>().as('calls')])
    .where('failure', '=', 'unknown-tool')
    .where('copied', '=', 0)
    .groupBy(['transcriptId', 'tool'])
    .execute();
}
