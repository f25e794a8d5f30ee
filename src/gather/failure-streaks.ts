import { sql } from 'kysely';
import type { FailureCause } from '../transcript/facts.ts';
import { IS_GONE, withExample } from './examples.ts';
import type { Scope } from './scope.ts';

export const LONG_STREAK = 3;

/** The last call of each long run of failures, longest first. Every call of a run carries the length so far. */
export async function failureStreaks({ db, shown }: Scope) {
  const long = db
    .selectFrom('calls')
    .select(['id', 'at', 'tool', 'failure', 'streak', 'fileId', 'line'])
    .select(sql<number | null>`lead(streak) over (partition by transcriptId order by at, streak)`.as('next'))
    .where('failure', 'is not', null)
    .where('streak', '>=', LONG_STREAK)
    .where(shown());
  const rows = await db
    .selectFrom(long.as('long'))
    .leftJoin('files', 'files.id', 'fileId')
    .select(['streak as length', 'tool', 'failure as cause', 'at', 'path as file', 'long.line', IS_GONE])
    .where(sql<boolean>`coalesce(next, 0) <= streak`)
    .orderBy('streak', 'desc')
    .orderBy('long.id')
    .$narrowType<{ cause: FailureCause; length: number }>()
    .execute();
  return rows.map(withExample);
}
