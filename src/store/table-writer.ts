import type { Statement } from 'better-sqlite3';
import type { Kysely } from 'kysely';
import { parameter, type Store } from './database.ts';
import type { Schema } from './schema.ts';

type AnyTable = Record<string, Record<string, unknown>>;

/** Prepared statements that insert, find and replace whole rows of one table by a unique column. */
export class TableWriter<Row extends object> {
  private readonly columns: (keyof Row)[];
  private readonly inserter: Statement;
  private readonly finder: Statement;
  private readonly updater: Statement;

  constructor(
    store: Store,
    table: keyof Schema,
    private readonly key: keyof Row & string,
  ) {
    const db = store.db as unknown as Kysely<AnyTable>;
    // The database lists the columns, less an id that it makes itself.
    const columns = store
      .prepare(db.selectFrom(table).selectAll())
      .columns()
      .map(({ name }) => name)
      .filter((name) => name !== 'id' || key === 'id');
    this.columns = columns as (keyof Row)[];
    const values = Object.fromEntries(columns.map((column) => [column, parameter()]));
    const uniqueColumn: string = key;
    this.inserter = store.prepare(
      db
        .insertInto(table)
        .values(values)
        .onConflict((conflict) => conflict.doNothing()),
    );
    this.finder = store.prepare(db.selectFrom(table).selectAll().where(uniqueColumn, '=', parameter()));
    this.updater = store.prepare(db.updateTable(table).set(values).where(uniqueColumn, '=', parameter()));
  }

  /** The new row's rowid, or undefined if its key is taken. */
  insert(row: Row): number | undefined {
    const { changes, lastInsertRowid } = this.inserter.run(...this.valuesOf(row));
    return changes > 0 ? Number(lastInsertRowid) : undefined;
  }

  find<Found = Row>(row: Partial<Row>): Found {
    return this.finder.get(row[this.key]) as Found;
  }

  update(row: Row): void {
    this.updater.run(...this.valuesOf(row), row[this.key]);
  }

  private valuesOf(row: Row): unknown[] {
    return this.columns.map((column) => row[column]);
  }
}
