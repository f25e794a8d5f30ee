import { sql } from 'kysely';
import type { Flag } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

export type Spawn = Awaited<ReturnType<typeof spawns>>[number];

/** Every call of `Agent`, oldest first. One that `lacksTranscript` completed a run of which nothing else is left. */
export function spawns({ db }: Scope) {
  const agentsWithRows = db
    .selectFrom('scoped')
    .leftJoin('spawns as own', 'own.id', 'scoped.spawnId')
    .select('own.agentId')
    .where('kind', '=', 'run')
    .union(db.selectFrom('scoped').select('agentId').where('kind', '=', 'run'));
  return db
    .selectFrom('spawns')
    .select(['id', 'transcriptId', 'at', 'agentId', 'agentType', 'completedAt'])
    .select(['requestedModel', 'parentModel', 'resolvedModel', 'fileId', 'line'])
    .select(
      sql<Flag>`completedAt is not null and agentId is not null and (agentId in ${agentsWithRows}) is not true`.as(
        'lacksTranscript',
      ),
    )
    .where('copied', '=', 0)
    .orderBy('at')
    .orderBy('id')
    .execute();
}
