import { sql } from 'kysely';
import type { Flag, PartKind } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

/** One thing that a conversation had loaded. A late part arrived after its first request. */
export interface LoadedPart {
  kind: PartKind;
  name: string;
  chars: number;
  late: Flag;
}

/** The parts of each distinct startup, by its id. */
export async function startupParts({ db }: Scope): Promise<Map<number, LoadedPart[]>> {
  const parts = sql<string>`json_group_array(json_object('kind', kind, 'name', name, 'chars', chars, 'late', late))`;
  const rows = await db
    .selectFrom('startupParts')
    .select(['startupId', parts.as('parts')])
    .where('startupId', 'in', db.selectFrom('transcripts').select('startupId'))
    .groupBy('startupId')
    .execute();
  return new Map(rows.map((row) => [row.startupId, JSON.parse(row.parts)]));
}
