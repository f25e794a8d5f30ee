import { assumedToolsQuery } from './assumed-tools.ts';
import type { Scope } from './scope.ts';

/** Never used ∩ always loaded: the tools whose whole schema the shown sessions sent, and that nothing in the scope called. */
export function loadedUnused(scope: Scope) {
  const { db, shown } = scope;
  return db
    .with(
      (cte) => cte('assumed').materialized(),
      () => assumedToolsQuery(scope),
    )
    .with(
      (cte) => cte('used').materialized(),
      (query) => query.selectFrom('uses').select(['kind', 'name']).distinct().where(shown()),
    )
    .with('starts', (query) =>
      query
        .selectFrom('scoped')
        .select(({ fn }) => [
          'startupId',
          'version',
          'entrypoint',
          fn.countAll<number>().as('sessions'),
          fn.min('startedAt').as('from'),
          fn.max('startedAt').as('to'),
        ])
        .where('kind', '=', 'session')
        .where('shown', '=', 1)
        .groupBy(['startupId', 'version', 'entrypoint']),
    )
    .with('loaded', (query) =>
      query
        .selectFrom('starts')
        .innerJoin('startupParts as part', 'part.startupId', 'starts.startupId')
        .select(['name', 'sessions', 'from', 'to'])
        .where('kind', 'in', ['tool', 'surfaced'])
        .unionAll(
          query
            .selectFrom('starts')
            .innerJoin('assumed as part', (on) =>
              on
                .onRef('part.startupId', 'is', 'starts.startupId')
                .onRef('part.version', 'is', 'starts.version')
                .onRef('part.entrypoint', 'is', 'starts.entrypoint'),
            )
            .select(['name', 'sessions', 'from', 'to']),
        ),
    )
    .selectFrom('loaded')
    .select(({ fn }) => [
      'name',
      fn.sum<number>('sessions').as('sessions'),
      fn.min('from').as('from'),
      fn.max('to').as('to'),
    ])
    .where('name', 'not in', (eb) => eb.selectFrom('used').select('name').where('kind', '=', 'tool'))
    .groupBy('name')
    .execute();
}
