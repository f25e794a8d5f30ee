import { type Expression, type SqlBool, sql } from 'kysely';
import type { FactTable } from '../store/schema.ts';
import { type Scope, toolsFor } from './scope.ts';

/** What sessions waited for, in milliseconds. A subagent's own time is not split: it is what its session waited for it. */
export function activeTime({ db, shown }: Scope) {
  const inSessions = sql`${shown()} and transcriptId in (select id from scoped where kind = 'session' and shown)`;
  const total = (table: FactTable, value: string, condition: Expression<SqlBool> = sql`true`) =>
    sql<number>`(select total(${sql.raw(value)}) from ${sql.table(table)} where ${inSessions} and ${condition})`;
  const delegates = sql<SqlBool>`tool in ${toolsFor('delegate')}`;
  return db
    .selectNoFrom([
      total('requests', 'modelMs').as('model'),
      total('calls', 'waitMs', sql`not ${delegates}`).as('tools'),
      sql<number>`${total('calls', 'waitMs', delegates)} + ${total('events', 'durationMs', sql`kind = 'background-wait'`)}`.as(
        'subagents',
      ),
      total('hookRuns', 'waitMs').as('hooks'),
      total('events', 'durationMs', sql`kind = 'compaction'`).as('compaction'),
      total('events', 'durationMs is null', sql`kind = 'compaction'`).as('untimedCompactions'),
    ])
    .executeTakeFirstOrThrow();
}
