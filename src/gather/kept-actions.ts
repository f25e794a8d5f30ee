import type { Database } from '../store/database.ts';
import type { Schema } from '../store/schema.ts';

export type Kept = Schema['kept'];

/** The actions that the user has turned down. */
export function keptActions({ db }: { db: Pick<Database, 'selectFrom'> }): Promise<Kept[]> {
  return db.selectFrom('kept').selectAll().execute();
}
