import type { Database } from './database.ts';

/** Deletes the lists of parts that no transcript has any more, and with them their names. */
export async function pruneStartups(db: Database): Promise<void> {
  const inUse = db.selectFrom('transcripts').select('startupId').where('startupId', 'is not', null);
  await db.deleteFrom('startups').where('id', 'not in', inUse).execute();
  await db.deleteFrom('startupParts').where('startupId', 'not in', inUse).execute();
}
