import { sql } from 'kysely';
import { oneOf, type Store } from '../store/database.ts';
import { type FactRow, updateFact } from '../store/merge.ts';
import { FACT_TABLES, type FactTable, type Schema } from '../store/schema.ts';
import { TableWriter } from '../store/table-writer.ts';
import { type Batch, type Facts, READER_VERSION } from '../transcript/facts.ts';

/** Where facts were read. An echo only repeats, in another file, a transcript that is known at first hand. */
export interface Sighting {
  transcriptId: number;
  fileId: number;
  isEcho: boolean;
}

/** Stores the facts of transcripts, and merges those that it has already. */
export class FactWriter {
  private readonly tables: [FactTable, TableWriter<FactRow & { isEcho: boolean }>][];
  private readonly additions: TableWriter<Schema['additions']>;

  constructor(private readonly store: Store) {
    this.tables = FACT_TABLES.map((table) => [
      table,
      new TableWriter(store, table, ['id', 'transcriptId'], (stored, seen) => ({
        ...seen,
        ...updateFact(stored, seen, seen.isEcho),
      })),
    ]);
    this.additions = new TableWriter(
      store,
      'additions',
      ['transcriptId', 'position', 'source', 'name'],
      (stored, seen) => (stored.chars > seen.chars ? stored : seen),
    );
  }

  add(facts: Facts, sighting: Sighting): void {
    const common = { ...sighting, copied: 0, readerVersion: READER_VERSION } as const;
    for (const [table, writer] of this.tables) for (const fact of facts[table]) writer.add(Object.assign(fact, common));
    const { transcriptId } = sighting;
    for (const addition of facts.additions) this.additions.add(Object.assign(addition, { transcriptId }));
  }

  flush(): void {
    for (const [, writer] of this.tables) writer.flush();
    this.additions.flush();
  }

  /** Removes what an older reader made of lines in which this one finds no such fact. Facts of other lines stay. */
  async removeOutdated(transcriptId: number, lines: Batch['lines']): Promise<void> {
    const timeOf = new Map(lines);
    for (const table of FACT_TABLES) {
      const older = await this.store.db
        .selectFrom(table)
        .select([sql<number>`rowid`.as('rowid'), 'line', 'at'])
        .where('transcriptId', '=', transcriptId)
        .where('readerVersion', '<', READER_VERSION)
        .execute();
      const outdated = older.filter(({ line, at }) => line !== null && timeOf.get(line) === at);
      if (outdated.length > 0)
        await this.store.db
          .deleteFrom(table)
          .where(sql`rowid`, 'in', oneOf(outdated.map(({ rowid }) => rowid)))
          .execute();
    }
  }
}
