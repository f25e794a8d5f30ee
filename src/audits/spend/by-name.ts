import type { Books } from '../../evidence/ledger.ts';
import { startupCosts } from '../../evidence/startup-costs.ts';
import type { Source } from '../../ledger/sources.ts';
import { memoize, ranked, sum } from '../../support/collections.ts';

export interface NamedSpend {
  source: Source;
  /** What sort of startup part it is. */
  kind?: string;
  name: string;
  usd: number;
}

function startupByPart({ shown }: Books): NamedSpend[] {
  const costs = startupCosts(shown);
  const source = 'startup';
  const rows: NamedSpend[] = [
    { source, kind: 'prompt', name: 'first message', usd: sum(costs, ({ firstMessageUsd }) => firstMessageUsd) },
    { source, kind: 'unexplained', name: 'unexplained', usd: sum(costs, ({ restUsd }) => restUsd) },
  ];
  const rowOf = memoize((kind: string) =>
    memoize((name: string) => rows[rows.push({ source, kind, name, usd: 0 }) - 1] as NamedSpend),
  );
  for (const { loadout, usdOf } of costs)
    for (const part of loadout.parts) if (!part.late) rowOf(part.kind)(part.name).usd += usdOf(part);
  return rows.filter(({ usd }) => usd > 0);
}

/** Every dollar once, dearest first. */
export function spendByName(books: Books): NamedSpend[] {
  return ranked(
    [...books.entries.filter(({ source }) => source !== 'startup'), ...startupByPart(books)],
    ({ usd }) => usd,
    ({ source, name }) => `${source} ${name}`,
  );
}
