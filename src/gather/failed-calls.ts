import type { FailureCause } from '../transcript/facts.ts';
import { exampleRank, IS_GONE, withExample } from './examples.ts';
import type { Scope } from './scope.ts';

/** Failed calls by tool and cause, commonest first, each with an example. */
export async function failedCalls({ db, shown }: Scope) {
  const failed = db
    .selectFrom('calls')
    .leftJoin('files', 'files.id', 'fileId')
    .select(({ fn }) => [
      'tool',
      'failure as cause',
      fn
        .countAll<number>()
        .over((group) => group.partitionBy(['tool', 'failure']))
        .as('count'),
      fn
        .max('streak')
        .over((group) => group.partitionBy(['tool', 'failure']))
        .as('longestStreak'),
      'path as file',
      'calls.line',
      IS_GONE,
      exampleRank('calls', 'tool', 'failure').as('rank'),
    ])
    .where('failure', 'is not', null)
    .where(shown());
  const rows = await db
    .selectFrom(failed.as('failed'))
    .select(['tool', 'cause', 'count', 'longestStreak', 'file', 'line', 'gone'])
    .where('rank', '=', 1)
    .orderBy('count', 'desc')
    .orderBy('tool')
    .orderBy('cause')
    .$narrowType<{ cause: FailureCause; longestStreak: number }>()
    .execute();
  return rows.map(withExample);
}
