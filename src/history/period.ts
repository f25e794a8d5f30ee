import { type Expression, type SqlBool, sql } from 'kysely';

/** What the report shows. Advice looks past it, at all stored history. */
export interface Filter {
  since: number | null;
  /** Exclusive. */
  until: number | null;
  project: string | null;
}

export function includesTime({ since, until }: Filter, time: number): boolean {
  return time >= (since ?? 0) && (until === null || time < until);
}

/** The same test for a row of a fact table. */
export function timeCondition({ since, until }: Filter): Expression<SqlBool> {
  return since === null && until === null
    ? sql`true`
    : sql`(at >= ${since ?? 0} and at < ${until ?? Number.MAX_SAFE_INTEGER})`;
}
