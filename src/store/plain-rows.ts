import type Sqlite from 'better-sqlite3';
import type { SqliteDatabase } from 'kysely';

/* better-sqlite3 builds each row as a hash table, which takes several times the time and memory of a plain object. */

function rowBuilder(statement: Sqlite.Statement): (values: unknown) => object {
  const names = statement.columns().map(({ name }) => name);
  const empty: Record<string, unknown> = Object.fromEntries(names.map((name) => [name, null]));
  return (values) => {
    const row = { ...empty };
    for (let index = 0; index < names.length; index += 1) row[names[index] as string] = (values as unknown[])[index];
    return row;
  };
}

export function* plainRows(statement: Sqlite.Statement, parameters: readonly unknown[]): Generator<object> {
  const build = rowBuilder(statement);
  for (const values of statement.raw().iterate(parameters)) yield build(values);
}

export function withPlainRows(sqlite: Sqlite.Database): SqliteDatabase {
  return {
    close: () => sqlite.close(),
    prepare(sql) {
      const statement = sqlite.prepare(sql);
      return {
        reader: statement.reader,
        all: (parameters) => statement.raw().all(parameters).map(rowBuilder(statement)),
        run: (parameters) => statement.run(parameters),
        iterate: (parameters) => plainRows(statement, parameters),
      };
    },
  };
}
