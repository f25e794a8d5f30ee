import type Sqlite from 'better-sqlite3';
import type { SqliteDatabase } from 'kysely';

function allRows(statement: Sqlite.Statement, parameters: readonly unknown[]): object[] {
  const names = statement.columns().map(({ name }) => name);
  const empty: Record<string, unknown> = Object.fromEntries(names.map((name) => [name, null]));
  return (statement.raw().all(parameters) as unknown[][]).map((values) => {
    const row = { ...empty };
    for (let index = 0; index < names.length; index += 1) row[names[index] as string] = values[index];
    return row;
  });
}

/** better-sqlite3 builds each row as a hash table, which takes several times the time and memory of a plain object. */
export function withPlainRows(sqlite: Sqlite.Database): SqliteDatabase {
  return {
    close: () => sqlite.close(),
    prepare(sql) {
      const statement = sqlite.prepare(sql);
      return {
        reader: statement.reader,
        all: (parameters) => allRows(statement, parameters),
        run: (parameters) => statement.run(parameters),
        iterate: (parameters) => statement.iterate(parameters),
      };
    },
  };
}
