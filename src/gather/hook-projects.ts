import { sql } from 'kysely';
import { HOOK_OUTCOMES } from '../transcript/facts.ts';
import { IS_GONE, withExample } from './examples.ts';
import type { Scope } from './scope.ts';

export type HookInProject = Awaited<ReturnType<typeof hookProjects>>[number];

const FAILED = sql<number>`(outcome in (${sql.lit(HOOK_OUTCOMES.indexOf('failed'))}, ${sql.lit(HOOK_OUTCOMES.indexOf('timeout'))}))`;

/** Each hook command in each project. Its example is a failed run if there is one, and then one whose file exists. */
export async function hookProjects({ db, shown }: Scope) {
  const runs = db
    .selectFrom('hookRuns')
    .innerJoin('scoped', 'scoped.id', 'transcriptId')
    .leftJoin('files', 'files.id', 'fileId')
    .select(['event', 'commandDigest', 'scoped.project', 'scoped.startedAt', 'transcriptId', 'at', 'durationMs'])
    .select(['exitCode', 'path', 'hookRuns.line', IS_GONE, FAILED.as('failed')])
    .select(
      sql<number>`row_number() over (partition by event, commandDigest, scoped.project
        order by ${FAILED} desc, is_gone(path), at desc, hookRuns.id)`.as('rank'),
    )
    .where(shown('hookRuns'));
  const ofExample = <Value>(column: string) => sql<Value>`max(${sql.ref(column)}) filter (where rank = 1)`;
  const rows = await db
    .selectFrom(runs.as('runs'))
    .select(({ fn }) => [
      'event',
      'commandDigest',
      'project',
      fn.countAll<number>().as('runs'),
      fn.sum<number>('failed').as('failures'),
      sql<number>`total(durationMs)`.as('ms'),
      sql<number>`coalesce(min(startedAt), 0)`.as('since'),
      sql<number | null>`max(at) filter (where failed)`.as('lastFailedAt'),
      ofExample<number>('transcriptId').as('transcriptId'),
      ofExample<number | null>('exitCode').as('exitCode'),
      ofExample<string | null>('path').as('file'),
      ofExample<number | null>('line').as('line'),
      ofExample<number>('gone').as('gone'),
    ])
    .groupBy(['event', 'commandDigest', 'project'])
    .execute();
  return rows.map(withExample);
}
