import { existsSync } from 'node:fs';
import { type Expression, type Kysely, type SqlBool, sql } from 'kysely';
import { BUILT_IN_TOOLS, tableSchemaSizes, workOf } from '../catalog/tools.ts';
import { oneOf, type Store } from '../store/database.ts';
import type { Schema } from '../store/schema.ts';
import { memoize } from '../support/collections.ts';
import { realPathOf } from '../support/write-whole.ts';
import type { Flag } from '../transcript/facts.ts';
import type { Scan } from '../transcript/find-files.ts';

/** What the report shows. Advice looks past it, at all stored history. */
export interface Filter {
  since: number | null;
  /** Exclusive. */
  until: number | null;
  project: string | null;
}

/** The view `conversations`, worked out once, with whether the filter takes each in. */
export type Scoped = Schema['conversations'] & { shown: Flag };

/** What every query is asked about. */
export interface Scope {
  db: Kysely<Schema & { scoped: Scoped }>;
  filter: Filter;
  /** The filter, for a row of a table of facts or of `uses`. It leaves copies out. Name the table where several are joined. */
  shown: (table?: string) => Expression<SqlBool>;
}

export function includesTime({ since, until }: Filter, time: number): boolean {
  return time >= (since ?? 0) && (until === null || time < until);
}

/** The built-in tools that do some kinds of work, as a list for `in`. */
export function toolsFor(...work: string[]): Expression<string> {
  return oneOf([...BUILT_IN_TOOLS.keys()].filter((tool) => work.includes(workOf(tool) ?? '')));
}

/** What queries need to know of the disk and of the catalog. */
function defineFunctions(store: Store, configDirs: readonly string[], { files }: Scan): void {
  const spelling = memoize((dir: string) => configDirs.find((known) => realPathOf(known) === realPathOf(dir)) ?? dir);
  store.define('config_dir_of', (path: string, stored: string) => files.get(path) ?? spelling(stored));
  store.define(
    'is_gone',
    memoize((path: string | null) => Number(path === null || !(files.has(path) || existsSync(path)))),
  );
  store.define('schema_table', (version: string | null) =>
    JSON.stringify(Object.fromEntries(tableSchemaSizes(version) ?? [])),
  );
}

/** Call it within a read, so that all its queries see one state of the database. */
export async function openScope(
  store: Store,
  filter: Filter,
  configDirs: readonly string[],
  scan: Scan,
): Promise<Scope> {
  const { since, until, project } = filter;
  const db = store.db.$extendTables<{ scoped: Scoped }>();
  const inDates = (time: string): Expression<SqlBool> =>
    since === null && until === null
      ? sql`true`
      : sql`${sql.ref(time)} >= ${since ?? 0} and ${sql.ref(time)} < ${until ?? Number.MAX_SAFE_INTEGER}`;
  const hasShown = (table: string): Expression<SqlBool> =>
    sql`exists (select 1 from ${sql.table(table)} where transcriptId = c.id and not copied and ${inDates('at')})`;

  defineFunctions(store, configDirs, scan);
  await sql`drop table if exists temp.scoped`.execute(db);
  await sql`create temp table scoped as select *, ${project === null ? sql`true` : sql`project is ${project}`}
    and iif(ownsFacts, ${since === null && until === null ? sql`true` : sql`${hasShown('requests')} or ${hasShown('calls')}`}, ${inDates('startedAt')}) as shown
    from conversations c`.execute(db);
  await sql`create unique index temp.scopedById on scoped (id)`.execute(db);

  function shown(table?: string): Expression<SqlBool> {
    const column = (name: string): string => (table ? `${table}.${name}` : name);
    const inProject =
      project === null
        ? sql`true`
        : sql`${sql.ref(column('transcriptId'))} in (select id from scoped where project = ${project})`;
    return sql`(not ${sql.ref(column('copied'))} and ${inDates(column('at'))} and ${inProject})`;
  }
  return { db, filter, shown };
}
