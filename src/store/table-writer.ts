import type { Statement } from 'better-sqlite3';
import type { Kysely } from 'kysely';
import { memoize } from '../collections.ts';
import { parameter, type Store } from './database.ts';
import type { Schema } from './schema.ts';

type AnyTable = Record<string, Record<string, unknown>>;

/** Rows per statement. A statement costs about as much to run as a row does to store. */
const GROUP_SIZES = [20, 4, 1];

/** Prepared statements that insert, find and replace whole rows of one table by a unique column. */
export class TableWriter<Row extends object> {
  private readonly columns: (keyof Row)[];
  private readonly inserter: (rows: number) => Statement;
  private readonly finder: Statement;
  private readonly updater: Statement;

  constructor(
    store: Store,
    table: keyof Schema,
    private readonly key: keyof Row & string,
  ) {
    const db = store.db as unknown as Kysely<AnyTable>;
    const uniqueColumn: string = key;
    this.finder = store.prepare(db.selectFrom(table).selectAll().where(uniqueColumn, '=', parameter()));
    // The database lists the columns, less an id that it makes itself.
    const columns = this.finder
      .columns()
      .map(({ name }) => name)
      .filter((name) => name !== 'id' || key === 'id');
    this.columns = columns as (keyof Row)[];
    // Kysely makes each value a parameter, and the real ones are bound later.
    const placeholders = Object.fromEntries(columns.map((column) => [column, 0]));
    // Unlike `on conflict`, `or ignore` can never stop half way, so SQLite keeps no journal per statement.
    this.inserter = memoize((rows: number) =>
      store.prepare(db.insertInto(table).orIgnore().values(Array(rows).fill(placeholders))),
    );
    this.updater = store.prepare(db.updateTable(table).set(placeholders).where(uniqueColumn, '=', parameter()));
  }

  /** The new row's rowid, or undefined if its key is taken. */
  insert(row: Row): number | undefined {
    const { changes, lastInsertRowid } = this.inserter(1).run(this.valuesOf([row]));
    return changes > 0 ? Number(lastInsertRowid) : undefined;
  }

  /** Returns the rows whose keys may have been taken. */
  insertAll(rows: readonly Row[]): Row[] {
    const doubtful: Row[] = [];
    let start = 0;
    for (const size of GROUP_SIZES) {
      for (; start + size <= rows.length; start += size) {
        const group = rows.slice(start, start + size);
        if (this.inserter(size).run(...this.valuesOf(group)).changes < size) doubtful.push(...group);
      }
    }
    return doubtful;
  }

  find<Found = Row>(row: Partial<Row>): Found {
    return this.finder.get(row[this.key]) as Found;
  }

  update(row: Row): void {
    this.updater.run(this.valuesOf([row]), row[this.key]);
  }

  private valuesOf(rows: readonly Row[]): unknown[] {
    const values: unknown[] = [];
    for (const row of rows) for (const column of this.columns) values.push(row[column]);
    return values;
  }
}
