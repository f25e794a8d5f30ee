import { sql } from 'kysely';
import { LONG_PROMPT_TOKENS } from '../catalog/models.ts';
import { NO_TOKENS } from '../catalog/tokens.ts';
import type { Flag } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

export type RequestGroup = Awaited<ReturnType<typeof billing>>[number];

const total = <Name extends string>(name: Name, value: string = name) => sql<number>`sum(${sql.raw(value)})`.as(name);

/** Each transcript's requests, added up where they were billed alike. Prices are never stored, so that a new one reprices them. */
export async function billing({ db, shown }: Scope) {
  const groups = await db
    .selectFrom('requests')
    .select(['transcriptId', 'model', 'side', 'fast', 'usOnly'])
    .select([
      sql<Flag>`input + cacheRead + cacheWrite > ${LONG_PROMPT_TOKENS}`.as('longPrompt'),
      sql<Flag>`${shown()}`.as('shown'),
      sql<number>`count(*)`.as('requests'),
      sql<number>`0`.as('searches'),
      total('input'),
      total('output'),
      total('cacheRead'),
      total('cacheWrite'),
      total('cacheWrite1h'),
      total('modelMs'),
      total('unfinished', 'not finished'),
      // Format 1 stored neither sizes nor search fees.
      total('unsized', 'textChars is null'),
      // Requests that found nothing in the cache paid for their prefix in one of three ways.
      total('written', 'cacheRead = 0 and cacheWrite > 0'),
      total('written1h', 'cacheRead = 0 and cacheWrite1h > 0'),
      total('uncached', 'cacheRead = 0 and cacheWrite = 0'),
    ])
    .where('copied', '=', 0)
    .groupBy(['transcriptId', 'model', 'side', 'fast', 'usOnly', 'longPrompt', 'shown'])
    .execute();
  const searches = await db
    .selectFrom('calls')
    .innerJoin('requests', (on) =>
      on
        .onRef('requests.transcriptId', '=', 'calls.transcriptId')
        .onRef('requests.position', '=', 'calls.position')
        .on('side', '=', 0),
    )
    .select(['calls.transcriptId', 'model', sql<Flag>`${shown('calls')}`.as('shown'), total('searches')])
    .where(sql<boolean>`searches > 0 and not calls.copied`)
    .groupBy(['calls.transcriptId', 'model', 'shown'])
    .execute();
  const counts = { requests: 0, modelMs: 0, unfinished: 0, unsized: 0, written: 0, written1h: 0, uncached: 0 };
  const feeAlone = { side: 1, fast: 0, usOnly: 0, longPrompt: 0, ...NO_TOKENS, ...counts } as const;
  return groups.concat(searches.map((group) => ({ ...feeAlone, ...group })));
}
