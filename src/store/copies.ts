import { sql } from 'kysely';
import { maxBy } from '../support/collections.ts';
import { oneOf, type Store } from './database.ts';
import { type FactRow, mergeFacts } from './merge.ts';
import { FACT_TABLES } from './schema.ts';
import { TableWriter } from './table-writer.ts';

/** A fork is opened later than its origin. Where only copied rows tell the time, the origin is the one that stops first. */
const ORIGIN_FIRST = sql`own.secondHand, own.helper, main.openedAt nulls last, main.endedAt, own.session,
  own.agentId is not null, own.openedAt, own.key`;

/** Each row keeps its own names, since a gateway may reuse an id. An older reader's may be words that were never to be stored. */
function namesOf(row: FactRow, newest: FactRow): Partial<FactRow> {
  const { target, program } = row.readerVersion < newest.readerVersion ? newest : row;
  return { tool: row.tool, agentType: row.agentType, target, program };
}

/** Of the rows that share an id with one of these sessions', marks all but the origin's as copied. */
export async function markCopies(store: Store, sessions: Iterable<string>): Promise<void> {
  const { db } = store;
  const touched = db.selectFrom('transcripts').select('id').where('session', 'in', oneOf(sessions));
  // The columns that matter here are the same in every table of facts.
  for (const table of FACT_TABLES as readonly string[] as readonly 'events'[]) {
    const shared = db
      .selectFrom(`${table} as one`)
      .innerJoin(`${table} as other`, 'other.id', 'one.id')
      .select('one.id')
      .where('one.transcriptId', 'in', touched)
      .where((eb) => eb('other.transcriptId', '<>', eb.ref('one.transcriptId')).or('one.copied', '=', 1));
    const rows: FactRow[] = await db
      .selectFrom(`${table} as fact`)
      .innerJoin('transcripts as own', 'own.id', 'fact.transcriptId')
      .leftJoin('transcripts as main', 'main.key', 'own.session')
      .selectAll('fact')
      .where('fact.id', 'in', shared)
      .orderBy(ORIGIN_FIRST)
      .execute();
    if (rows.length === 0) continue;
    const writer = new TableWriter<FactRow>(store, table, ['id', 'transcriptId']);
    for (const sightings of Map.groupBy(rows, ({ id }) => id).values()) {
      const newest = maxBy(sightings, ({ readerVersion }) => readerVersion) as FactRow;
      const [origin, ...copies] = sightings as [FactRow, ...FactRow[]];
      // The origin's file may have been cut short, so it learns what its copies know.
      const merged = copies.reduce((known, copy) => mergeFacts(known, copy), origin);
      writer.update({ ...merged, ...namesOf(origin, newest), copied: 0 });
      for (const copy of copies)
        if (!copy.copied || copy.readerVersion < newest.readerVersion)
          writer.update({ ...copy, ...namesOf(copy, newest), copied: 1 });
    }
  }
  await markLooseCopies(store);
}

/** A request with no id from the API goes by its message's id and its first row's, and a copy may have another first row. */
async function markLooseCopies({ db }: Store): Promise<void> {
  const messageOf = (table: string) => sql.raw(`substr(${table}.id, 1, instr(${table}.id || ' ', ' ') - 1)`);
  const promptOf = (table: string) => sql.raw(`${table}.input + ${table}.cacheRead + ${table}.cacheWrite`);
  const hasOriginWithId = sql`exists (
    select 1 from requests where id = ${messageOf('loose')} and (uuid = loose.uuid or at = loose.at))`;
  // A parent's file repeats only those lines of a subagent's reply that make a call.
  const repeatsLaterLine = sql`transcriptId in (select transcriptId from transcriptFiles group by 1 having count(*) > 1) and exists (
    select 1 from (select * from requests where transcriptId = loose.transcriptId and position < loose.position and not side
                   order by position desc limit 1) own
    where own.fileId <> loose.fileId and ${messageOf('own')} = ${messageOf('loose')} and ${promptOf('own')} = ${promptOf('loose')})`;
  await sql`update requests as loose set copied = 1
    where rowid in (select rowid from requests where instr(id, ' ') > 0) and not side and not copied
      and (${hasOriginWithId} or ${repeatsLaterLine})`.execute(db);
}
