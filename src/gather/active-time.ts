import { type Expression, type SqlBool, sql } from 'kysely';
import type { FactTable } from '../store/schema.ts';
import { type Scope, toolsFor } from './scope.ts';

/** What sessions waited for, in milliseconds. A subagent's own time is not split: it is what its session waited for it. */
export function activeTime({ db, shown }: Scope) {
  const inSessions = sql`${shown()} and transcriptId in (select id from scoped where kind = 'session' and shown)`;
  const total = (table: FactTable, value: string, condition: Expression<SqlBool> = sql`true`) =>
    sql<number>`(select total(${sql.raw(value)}) from ${sql.table(table)} where ${inSessions} and ${condition})`;
  const delegates = sql<SqlBool>`tool in ${toolsFor('delegate')}`;
  // A hook that follows a call ends before the result is dated, so the reader has given its time to the call.
  const afterCalls = sql<{ ms: number }>`(
    select total(min(hooks.ms, calls.waitMs)) as ms from (
      select transcriptId, substr(batch, length(event) + 2) as callId, max(durationMs) as ms from hookRuns
      where ${inSessions} and event like 'PostToolUse%' group by transcriptId, batch having sum(waitMs) = 0
    ) hooks join calls on calls.id = callId and calls.transcriptId = hooks.transcriptId where not ${delegates})`;
  return db
    .selectFrom(afterCalls.as('afterCalls'))
    .select([
      total('requests', 'modelMs').as('model'),
      sql<number>`${total('calls', 'waitMs', sql`not ${delegates}`)} - afterCalls.ms`.as('tools'),
      sql<number>`${total('calls', 'waitMs', delegates)} + ${total('events', 'durationMs', sql`kind = 'background-wait'`)}`.as(
        'subagents',
      ),
      sql<number>`${total('hookRuns', 'waitMs')} + afterCalls.ms`.as('hooks'),
      total('events', 'durationMs', sql`kind = 'compaction'`).as('compaction'),
      total('events', 'durationMs is null', sql`kind = 'compaction'`).as('untimedCompactions'),
    ])
    .executeTakeFirstOrThrow();
}
