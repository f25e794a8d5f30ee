import { type RawBuilder, sql } from 'kysely';

/** Where to look at one of the facts that a row counts. */
export interface Example {
  file: string | null;
  line: number | null;
  /** The file is no longer on disk. */
  gone: boolean;
}

/** Among facts, one whose file still exists beats one that is newer. Join `files` to the facts to use these two. */
export function exampleRank(table: string, ...groups: string[]): RawBuilder<number> {
  const partition = sql.join(groups.map((column) => sql.ref(column)));
  return sql`row_number() over (partition by ${partition} order by is_gone(path), at desc, ${sql.ref(`${table}.id`)})`;
}

export const IS_GONE = sql<number>`is_gone(path)`.as('gone');

export function withExample<Row extends { gone: number }>(row: Row): Omit<Row, 'gone'> & { gone: boolean } {
  return { ...row, gone: row.gone === 1 };
}
