import { sql } from 'kysely';
import { HOOK_OUTCOMES, type HookOutcome } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

export type ObservedHook = Awaited<ReturnType<typeof hookRuns>>[number];

const ended = <Outcome extends HookOutcome>(outcome: Outcome) =>
  sql<number>`sum(outcome = ${sql.lit(HOOK_OUTCOMES.indexOf(outcome))})`.as(outcome);
const listOf = (column: string, distinct = '') =>
  sql<string>`json_group_array(${sql.raw(distinct)} ${sql.ref(column)}) filter (where ${sql.ref(column)} is not null)`;

/** What the transcripts record of each hook command, by event. */
export async function hookRuns({ db, shown }: Scope) {
  const runs = db
    .selectFrom('hookRuns')
    .selectAll()
    // Hooks of one event run in parallel, so only the slowest holds the session up.
    .select(sql<number>`row_number() over (partition by batch order by durationMs desc, id) = 1`.as('isSlowest'))
    .where(shown());
  const rows = await db
    .selectFrom(runs.as('runs'))
    .select(({ fn }) => [
      'event',
      'commandDigest',
      'program',
      fn.max('at').as('lastAt'),
      'transcriptId as lastTranscriptId',
      fn.countAll<number>().as('runs'),
      ended('failed'),
      ended('timeout'),
      ended('blocked'),
      fn.sum<number>('injectedChars').as('injectedChars'),
      sql<number>`total(durationMs * isSlowest)`.as('blockingMs'),
      listOf('durationMs').as('durations'),
      listOf('subject', 'distinct').as('subjects'),
    ])
    .groupBy(['event', 'commandDigest'])
    .execute();
  return rows.map((row) => ({
    ...row,
    durations: JSON.parse(row.durations) as number[],
    subjects: JSON.parse(row.subjects) as string[],
  }));
}
