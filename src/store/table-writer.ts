import type { Statement } from 'better-sqlite3';
import type { Kysely } from 'kysely';
import { memoize } from '../support/collections.ts';
import { parameter, type Store } from './database.ts';
import type { Schema } from './schema.ts';

type AnyTable = Record<string, Record<string, unknown>>;

/** A statement costs about as much to run as a row does to store. */
const ROWS_PER_STATEMENT = 16;

function valuesOf(rows: readonly object[], columns: readonly string[]): unknown[] {
  const values: unknown[] = [];
  for (const row of rows) for (const column of columns) values.push((row as Record<string, unknown>)[column]);
  return values;
}

/** Prepared statements that insert, find and replace whole rows of one table by a unique key. */
export class TableWriter<Row extends object> {
  private readonly columns: string[];
  private readonly finder: Statement;
  private readonly inserter: (rows: number) => Statement;
  private readonly updater: () => Statement;
  private readonly waiting: Row[] = [];

  /** `merge` gives the row to keep when `add` meets a key that is taken. Merging a row with itself must change nothing. */
  constructor(
    store: Store,
    table: keyof Schema,
    private readonly key: (keyof Row & string)[],
    private readonly merge?: (stored: Row, seen: Row) => Row,
  ) {
    const db = store.db as unknown as Kysely<AnyTable>;
    const hasKey = Object.fromEntries(key.map((column) => [column, parameter()]));
    this.finder = store.prepare(
      db
        .selectFrom(table)
        .selectAll()
        .where((eb) => eb.and(hasKey)),
    );
    // The database lists the columns, less an id that it makes itself.
    this.columns = this.finder.columns().flatMap(({ name }) => (name !== 'id' || name in hasKey ? name : []));
    // Kysely makes each value a parameter, and the real ones are bound later.
    const placeholders = Object.fromEntries(this.columns.map((column) => [column, 0]));
    // Unlike `on conflict`, `or ignore` can never stop half way, so SQLite keeps no journal per statement.
    this.inserter = memoize((rows: number) =>
      store.prepare(db.insertInto(table).orIgnore().values(Array(rows).fill(placeholders))),
    );
    this.updater = memoize<void, Statement>(() =>
      store.prepare(
        db
          .updateTable(table)
          .set(placeholders)
          .where((eb) => eb.and(hasKey)),
      ),
    );
  }

  /** The new row's rowid, or undefined if its key is taken. */
  insert(row: Row): number | undefined {
    const { changes, lastInsertRowid } = this.inserter(1).run(...valuesOf([row], this.columns));
    return changes > 0 ? Number(lastInsertRowid) : undefined;
  }

  find<Found = Row>(row: Partial<Row>): Found {
    return this.finder.get(...valuesOf([row], this.key)) as Found;
  }

  update(row: Row): void {
    this.updater().run(...valuesOf([row], this.columns), ...valuesOf([row], this.key));
  }

  /** Inserts or merges a row, once enough have gathered or at `flush`. */
  add(row: Row): void {
    if (this.waiting.push(row) === ROWS_PER_STATEMENT) this.write(this.waiting.splice(0));
  }

  flush(): void {
    for (const row of this.waiting.splice(0)) this.write([row]);
  }

  private write(rows: Row[]): void {
    const { changes } = this.inserter(rows.length).run(...valuesOf(rows, this.columns));
    if (changes < rows.length && this.merge) for (const row of rows) this.update(this.merge(this.find(row), row));
  }
}
