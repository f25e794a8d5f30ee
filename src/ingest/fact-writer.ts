import type { Statement } from 'better-sqlite3';
import { sql } from 'kysely';
import { parameter, type Store } from '../store/database.ts';
import type { FactTable, Stored } from '../store/schema.ts';
import type { Fact } from '../transcript/facts.ts';
import { TableWriter } from './table-writer.ts';

export type StoredFact = Stored<Fact> & { fileId?: number };

/** A statement costs about as much to run as a row does to store. */
const ROWS_PER_STATEMENT = 16;

/** Stores the packed rows of one table of facts, and merges those that it has already. */
export class FactWriter {
  readonly columns: readonly string[];
  private readonly table: TableWriter<StoredFact>;
  private readonly newestIds: Statement<unknown[], unknown>;
  private waiting: unknown[] = [];

  constructor(
    store: Store,
    name: FactTable,
    private readonly merge: (stored: StoredFact, seen: StoredFact) => StoredFact,
  ) {
    this.table = new TableWriter(store, name, 'id');
    this.columns = this.table.columns;
    this.newestIds = store
      .prepare(store.db.selectFrom(name).select('id').orderBy(sql`rowid`, 'desc').limit(parameter<number>()))
      .pluck();
  }

  /** Rows that do not fill a statement wait for more, or for `flush`. */
  add(values: unknown[], transcriptId: number, fileId: number): void {
    if (values.length === 0) return;
    this.fill(values, 'transcriptId', transcriptId);
    this.fill(values, 'fileId', fileId);
    this.waiting = this.insertInGroups(this.waiting.concat(values), ROWS_PER_STATEMENT);
  }

  flush(): void {
    this.waiting = this.insertInGroups(this.waiting, 1);
  }

  private fill(values: unknown[], column: string, value: number): void {
    const first = this.columns.indexOf(column);
    for (let index = first; first >= 0 && index < values.length; index += this.columns.length) values[index] = value;
  }

  /** Returns the values that are left over. */
  private insertInGroups(values: unknown[], rows: number): unknown[] {
    const size = rows * this.columns.length;
    let start = 0;
    for (; start + size <= values.length; start += size) {
      const group = values.slice(start, start + size);
      const { changes } = this.table.inserter(rows).run(...group);
      if (changes < rows) this.mergeRefused(group, new Set(this.newestIds.all(changes)));
    }
    return values.slice(start);
  }

  private mergeRefused(group: unknown[], inserted: Set<unknown>): void {
    const id = this.columns.indexOf('id');
    for (let start = 0; start < group.length; start += this.columns.length) {
      // Of two rows with one id, the first went in.
      if (inserted.delete(group[start + id])) continue;
      const entries = this.columns.map((column, index) => [column, group[start + index]]);
      const seen = Object.fromEntries(entries) as StoredFact;
      this.table.update(this.merge(this.table.find(seen), seen));
    }
  }
}
