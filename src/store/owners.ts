import { sql } from 'kysely';
import { type Database, oneOf } from './database.ts';
import { FACT_TABLES } from './schema.ts';

/**
 * Gives each copied fact of these sessions to the transcript that made it. A fork is opened later than its origin.
 * Where only the copied rows tell the time, the origin is the one that stops first: a fork goes on from its end.
 */
export async function settleOwners(db: Database, sessions: Iterable<string>): Promise<void> {
  const sighted = await db
    .selectFrom('sightings')
    .innerJoin('transcripts', 'transcripts.id', 'sightings.transcriptId')
    .select('factId')
    .distinct()
    .where('session', 'in', oneOf(sessions))
    .execute();
  if (sighted.length === 0) return;
  const contested = oneOf(sighted.map(({ factId }) => factId));
  const claimants = db.selectFrom('sightings').select('transcriptId').where('factId', 'in', contested);
  await db.updateTable('transcripts').set({ activity: null }).where('id', 'in', claimants).execute();
  for (const table of FACT_TABLES) {
    const owner = db
      .selectFrom('sightings')
      .innerJoin('transcripts as own', 'own.id', 'sightings.transcriptId')
      .leftJoin('transcripts as main', 'main.key', 'own.session')
      .select('own.id')
      .where('factId', '=', sql.ref<string>(`${table}.id`))
      .orderBy(
        sql`own.secondHand, own.helper, main.openedAt nulls last, main.endedAt, own.session, own.agentId is not null, own.openedAt, own.key`,
      )
      .limit(1);
    await db.updateTable(table).set({ transcriptId: owner }).where('id', 'in', contested).execute();
  }
}
