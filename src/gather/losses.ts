import { sql } from 'kysely';
import type { Database } from '../store/database.ts';
import type { DamageKind } from '../transcript/facts.ts';

export interface Loss {
  file: string;
  line: number;
  kind: DamageKind | 'unfinished';
  /** When the file's conversation ended; null if none of it could be read. */
  endedAt: number | null;
}

/** The lines that could not be read. A file that has moved is stored twice, and its newer place speaks for it. */
export function losses({ db }: { db: Pick<Database, 'selectFrom'> }): Promise<Loss[]> {
  const inFile = db.selectFrom('transcriptFiles as own').where('own.fileId', '=', sql.ref<number>('files.id'));
  const endedAt = inFile
    .innerJoin('transcripts', 'transcripts.id', 'own.transcriptId')
    .select(({ fn }) => fn.max('endedAt').as('last'));
  const newerPlace = inFile
    .innerJoin('transcriptFiles as other', 'other.transcriptId', 'own.transcriptId')
    .innerJoin('files as newer', 'newer.id', 'other.fileId')
    .select('newer.id')
    .where('newer.id', '>', sql.ref<number>('files.id'))
    .where('newer.offset', '>=', sql.ref<number>('files.offset'))
    .where(sql<boolean>`substr(newer.fingerprint, 1, 8) = substr(files.fingerprint, 1, 8)`);
  const lines = db
    .selectFrom('damage')
    .select(['fileId', 'line', sql<Loss['kind']>`kind`.as('kind')])
    .unionAll(
      db
        .selectFrom('files')
        .select(['id as fileId', 'line', sql.lit<Loss['kind']>('unfinished').as('kind')])
        .where('unfinishedBytes', '>', 0),
    );
  return db
    .selectFrom(lines.as('lines'))
    .innerJoin('files', 'files.id', 'lines.fileId')
    .select(['path as file', 'lines.line', 'kind', endedAt.as('endedAt')])
    .where(({ not, exists }) => not(exists(newerPlace)))
    .orderBy('path')
    .orderBy('lines.line')
    .execute();
}
