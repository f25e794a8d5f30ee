import { assumedToolsQuery } from './assumed-tools.ts';
import type { Scope } from './scope.ts';

/** Never used ∩ always loaded: the tools whose whole schema the shown sessions sent, and that nothing in the scope called. */
export function loadedUnused(scope: Scope) {
  const { db, shown } = scope;
  const sessions = db.selectFrom('scoped').where('scoped.kind', '=', 'session').where('shown', '=', 1);
  const recorded = sessions
    .innerJoin('startupParts as part', 'part.startupId', 'scoped.startupId')
    .select(['scoped.id', 'startedAt', 'part.name'])
    .where('part.kind', 'in', ['tool', 'surfaced']);
  const assumed = sessions
    .innerJoin(assumedToolsQuery(scope).as('part'), (on) =>
      on
        .onRef('part.startupId', 'is', 'scoped.startupId')
        .onRef('part.version', 'is', 'scoped.version')
        .onRef('part.entrypoint', 'is', 'scoped.entrypoint'),
    )
    .select(['scoped.id', 'startedAt', 'part.name']);
  const used = db.selectFrom('uses').select('name').where('kind', '=', 'tool').where(shown());
  return db
    .selectFrom(recorded.unionAll(assumed).as('loaded'))
    .select(({ fn }) => [
      'name',
      fn.count<number>('id').distinct().as('sessions'),
      fn.min('startedAt').as('from'),
      fn.max('startedAt').as('to'),
    ])
    .where('name', 'not in', used)
    .groupBy('name')
    .execute();
}
