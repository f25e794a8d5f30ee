import { sql } from 'kysely';
import { HOOK_OUTCOMES, type HookOutcome } from '../transcript/facts.ts';
import type { Evidence } from './evidence.ts';

export type Observed = Awaited<ReturnType<typeof loadObserved>>[number];

/** What the transcripts record of each hook command, by event. */
export async function loadObserved({ db, history }: Evidence) {
  const runs = db.selectFrom('hookRuns').where(history.shownFacts);
  const ended = (outcome: HookOutcome) =>
    sql<number>`sum(outcome = ${sql.lit(HOOK_OUTCOMES.indexOf(outcome))})`.as(outcome);
  const listOf = (values: string) => sql<string>`json_group_array(${sql.raw(values)})`;
  const rows = await runs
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
      listOf('durationMs').as('durations'),
      listOf('distinct subject').as('subjects'),
      listOf('distinct transcriptId').as('transcriptIds'),
    ])
    .groupBy(['event', 'commandDigest'])
    .execute();
  // Hooks of one event run in parallel, so only the slowest holds the session up.
  const slowest = runs.select(({ fn }) => ['event', 'commandDigest', fn.max('durationMs').as('ms')]).groupBy('batch');
  const blocking = await db
    .selectFrom(slowest.as('slowest'))
    .select(({ fn }) => ['event', 'commandDigest', fn.sum<number | null>('ms').as('ms')])
    .groupBy(['event', 'commandDigest'])
    .execute();
  const known = <Value>(json: string): Value[] =>
    (JSON.parse(json) as (Value | null)[]).filter((value) => value !== null);
  return rows.map((row) => ({
    ...row,
    durations: known<number>(row.durations),
    subjects: known<string>(row.subjects),
    transcriptIds: known<number>(row.transcriptIds),
    blockingMs:
      blocking.find(({ event, commandDigest }) => event === row.event && commandDigest === row.commandDigest)?.ms ?? 0,
  }));
}
