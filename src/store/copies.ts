import { sql } from 'kysely';
import { groupBy } from '../support/collections.ts';
import { oneOf, type Store } from './database.ts';
import { type FactRow, mergeFacts } from './merge.ts';
import { FACT_TABLES } from './schema.ts';
import { TableWriter } from './table-writer.ts';

/** A fork is opened later than its origin. Where only copied rows tell the time, the origin is the one that stops first. */
const ORIGIN_FIRST = sql`own.secondHand, own.helper, main.openedAt nulls last, main.endedAt, own.session,
  own.agentId is not null, own.openedAt, own.key`;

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
    for (const sightings of groupBy(rows, ({ id }) => id).values()) {
      // The origin's file may have been cut short, so it learns what its copies know.
      writer.update({ ...sightings.reduce((origin, copy) => mergeFacts(origin, copy)), copied: 0 });
      for (const copy of sightings.slice(1)) if (!copy.copied) writer.update({ ...copy, copied: 1 });
    }
  }
  // A copy that has lost its request id goes by its message's id and its row's.
  await sql`update requests as loose set copied = 1
    where rowid in (select rowid from requests where instr(id, ' ') > 0) and not side and not copied and exists (
    select 1 from requests
    where id = substr(loose.id, 1, instr(loose.id, ' ') - 1) and (uuid = loose.uuid or at = loose.at))`.execute(db);
}
