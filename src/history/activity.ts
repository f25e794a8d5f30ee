import { sql } from 'kysely';
import { type Billing, LONG_PROMPT_TOKENS } from '../catalog/models.ts';
import type { Database } from '../store/database.ts';
import { type Filter, timeCondition } from './period.ts';

export const TREND_STEPS = 12;

/** A transcript's calls of one tool, to one target, in one step of the trend. */
export interface CallGroup {
  transcriptId: number;
  tool: string;
  target: string | null;
  /** From 0 to `TREND_STEPS` - 1, or -1 outside the dates shown. */
  step: number;
  calls: number;
  failures: number;
  lastAt: number;
  waitMs: number;
  /** JSON: the size of each result. */
  resultChars: string;
}

/** A transcript's requests that were billed alike. */
export interface RequestGroup extends Billing {
  transcriptId: number;
  model: string | null;
  advisor: number;
  inDates: number;
  requests: number;
  unfinished: number;
  modelMs: number;
  /** Requests that found nothing in the cache, and so paid to write their prefix: in all, and for an hour. */
  written: number;
  written1h: number;
  uncached: number;
}

export function loadCallGroups(db: Database, filter: Filter, from: number, stepMs: number): Promise<CallGroup[]> {
  const step = sql<number>`iif(${timeCondition(filter)}, max(0, min(${sql.lit(TREND_STEPS - 1)}, cast((at - ${from}) / ${stepMs} as integer))), -1)`;
  return db
    .selectFrom('calls')
    .select(({ fn }) => [
      'transcriptId',
      'tool',
      'target',
      step.as('step'),
      fn.countAll<number>().as('calls'),
      fn.count<number>('failure').as('failures'),
      fn.max('at').as('lastAt'),
      fn.sum<number>('waitMs').as('waitMs'),
      sql<string>`json_group_array(resultChars) filter (where resultChars is not null)`.as('resultChars'),
    ])
    .groupBy(['transcriptId', 'tool', 'target', 'step'])
    .execute();
}

export function loadRequestGroups(db: Database, filter: Filter): Promise<RequestGroup[]> {
  return db
    .selectFrom('requests')
    .select(({ fn }) => [
      'transcriptId',
      'model',
      'advisor',
      'fast',
      'usOnly',
      sql<number>`input + cacheRead + cacheWrite > ${LONG_PROMPT_TOKENS}`.as('longPrompt'),
      sql<number>`${timeCondition(filter)}`.as('inDates'),
      fn.countAll<number>().as('requests'),
      ...(['input', 'output', 'cacheRead', 'cacheWrite', 'cacheWrite1h', 'modelMs'] as const).map((column) =>
        fn.sum<number>(column).as(column),
      ),
      sql<number>`sum(not finished)`.as('unfinished'),
      sql<number>`sum(cacheRead = 0 and cacheWrite > 0)`.as('written'),
      sql<number>`sum(cacheRead = 0 and cacheWrite1h > 0)`.as('written1h'),
      sql<number>`sum(cacheRead = 0 and cacheWrite = 0)`.as('uncached'),
    ])
    .groupBy(['transcriptId', 'model', 'advisor', 'fast', 'usOnly', 'longPrompt', 'inDates'])
    .execute();
}
