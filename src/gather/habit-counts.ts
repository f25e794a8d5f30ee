import { sql } from 'kysely';
import type { Habit } from '../transcript/facts.ts';
import { exampleRank, IS_GONE, withExample } from './examples.ts';
import type { Scope } from './scope.ts';

const HABITS: Habit[] = ['shell-read', 'shell-edit', 'sleep', 'repeat-refused', 'serial-reads'];

/** How often each habit shows, and in how many sessions, with an example. */
export async function habitCounts({ db, shown }: Scope) {
  const events = db
    .selectFrom('events')
    .innerJoin('scoped', 'scoped.id', 'transcriptId')
    .leftJoin('files', 'files.id', 'fileId')
    .select(['events.kind', 'session', 'path', 'events.line', IS_GONE, exampleRank('events', 'events.kind').as('rank')])
    .where('events.kind', 'in', HABITS)
    .where(shown());
  const rows = await db
    .selectFrom(events.as('events'))
    .select(({ fn }) => [
      'kind as habit',
      fn.countAll<number>().as('times'),
      fn.count<number>('session').distinct().as('sessions'),
    ])
    // SQLite takes plain columns from the row that has the minimum.
    .select(['path as file', 'line', 'gone', sql<number>`min(rank)`.as('rank')])
    .groupBy('kind')
    .$narrowType<{ habit: Habit }>()
    .execute();
  return rows.map(({ rank: _, ...row }) => withExample(row));
}
