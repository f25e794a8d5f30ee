import { DAY_MS } from '../support/format.ts';
import type { Database } from './database.ts';

export async function lastIngestAt(db: Database): Promise<number | null> {
  const last = await db.selectFrom('properties').select('value').where('name', '=', 'lastIngestAt').executeTakeFirst();
  return last ? Number(last.value) : null;
}

export function isGap(from: number | null, to: number): from is number {
  return from !== null && to - from > DAY_MS;
}

/** A gap is kept, since the ingest that ends it may be a hook's, which nobody watches. */
export async function recordIngest(db: Database, now: number): Promise<void> {
  const last = await lastIngestAt(db);
  if (isGap(last, now)) await db.replaceInto('ingestGaps').values({ startedAt: last, endedAt: now }).execute();
  await db
    .replaceInto('properties')
    .values({ name: 'lastIngestAt', value: String(now) })
    .execute();
}
