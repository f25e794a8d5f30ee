import { sql } from 'kysely';
import type { Scope } from './scope.ts';

/** The length of every result, by tool, by what it was aimed at, and by the model that read it. */
export async function resultSizes({ db, shown }: Scope) {
  const rows = await db
    .selectFrom('calls')
    .innerJoin('transcripts', 'transcripts.id', 'transcriptId')
    .select(['tool', 'target', 'model', sql<string>`json_group_array(resultChars)`.as('chars')])
    .where('resultChars', 'is not', null)
    .where(shown())
    .groupBy(['tool', 'target', 'model'])
    .execute();
  return rows.map((row) => ({ ...row, chars: JSON.parse(row.chars) as number[] }));
}
