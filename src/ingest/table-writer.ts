import type { Statement } from 'better-sqlite3';
import type { Kysely } from 'kysely';
import { parameter, type Store } from '../store/database.ts';
import type { Schema } from '../store/schema.ts';
import { memoize } from '../support/collections.ts';
import { valuesOf } from './pack.ts';

type AnyTable = Record<string, Record<string, unknown>>;

/** Prepared statements that insert, find and replace whole rows of one table by a unique column. */
export class TableWriter<Row extends object> {
  readonly columns: string[];
  /** The statement that inserts so many rows at once, less those whose keys are taken. */
  readonly inserter: (rows: number) => Statement;
  private readonly finder: Statement;
  private readonly updater: () => Statement;

  constructor(
    store: Store,
    table: keyof Schema,
    private readonly key: keyof Row & string,
  ) {
    const db = store.db as unknown as Kysely<AnyTable>;
    const uniqueColumn: string = key;
    this.finder = store.prepare(db.selectFrom(table).selectAll().where(uniqueColumn, '=', parameter()));
    // The database lists the columns, less an id that it makes itself.
    this.columns = this.finder
      .columns()
      .map(({ name }) => name)
      .filter((name) => name !== 'id' || key === 'id');
    // Kysely makes each value a parameter, and the real ones are bound later.
    const placeholders = Object.fromEntries(this.columns.map((column) => [column, 0]));
    // Unlike `on conflict`, `or ignore` can never stop half way, so SQLite keeps no journal per statement.
    this.inserter = memoize((rows: number) =>
      store.prepare(db.insertInto(table).orIgnore().values(Array(rows).fill(placeholders))),
    );
    this.updater = memoize<void, Statement>(() =>
      store.prepare(db.updateTable(table).set(placeholders).where(uniqueColumn, '=', parameter())),
    );
  }

  /** The new row's rowid, or undefined if its key is taken. */
  insert(row: Row): number | undefined {
    const { changes, lastInsertRowid } = this.inserter(1).run(...valuesOf([row], this.columns));
    return changes > 0 ? Number(lastInsertRowid) : undefined;
  }

  find<Found = Row>(row: Partial<Row>): Found {
    return this.finder.get(row[this.key]) as Found;
  }

  update(row: Row): void {
    this.updater().run(...valuesOf([row], this.columns), row[this.key]);
  }
}
