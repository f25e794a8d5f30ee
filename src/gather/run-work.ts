import { sql } from 'kysely';
import { type Scope, toolsFor } from './scope.ts';

export type RunWork = Awaited<ReturnType<typeof runWork>>[number];

/** For a reply from format 1, whose length was not recorded. */
const CHARS_PER_OUTPUT_TOKEN = 3;

/** What each subagent run did, in all history. Plumbing that every run has is no work, though it may carry the answer. */
export function runWork({ db }: Scope) {
  const isPlumbing = sql`tool in ${toolsFor('plumbing')}`;
  const lastReply = sql`(select coalesce(textChars, output * ${CHARS_PER_OUTPUT_TOKEN}) from requests
    where transcriptId = run.id and not side order by position desc limit 1)`;
  const shellEdits = sql`(select count(*) from events where transcriptId = run.id and kind = 'shell-edit')`;
  return db
    .selectFrom('scoped as run')
    .leftJoin('calls', (on) => on.onRef('calls.transcriptId', '=', 'run.id').on('copied', '=', 0))
    .select([
      'run.id',
      sql<number>`count(*) filter (where not ${isPlumbing})`.as('calls'),
      sql<number>`count(*) filter (where tool in ${toolsFor('read', 'edit', 'shell')})`.as('fileAndShellCalls'),
      sql<number>`count(*) filter (where tool in ${toolsFor('edit')} and failure is null) + ${shellEdits}`.as('edits'),
      sql<number>`count(*) filter (where tool = 'Agent' and failure is null)`.as('delegations'),
      sql<number>`max(coalesce(${lastReply}, 0), coalesce(max(inputChars) filter (where ${isPlumbing}), 0))`.as(
        'answerChars',
      ),
    ])
    .where('run.kind', '=', 'run')
    .groupBy('run.id')
    .execute();
}
