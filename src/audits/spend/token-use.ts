import { parseModel } from '../../catalog/models.ts';
import { listPrice } from '../../evidence/cost.ts';
import type { History } from '../../evidence/history.ts';
import type { RequestGroup } from '../../gather/billing.ts';
import { ranked, ratio, sum } from '../../support/collections.ts';

function totalsOf(groups: readonly RequestGroup[]) {
  const total = (key: 'input' | 'output' | 'cacheRead' | 'cacheWrite' | 'cacheWrite1h'): number =>
    sum(groups, (group) => group[key]);
  return {
    input: total('input'),
    output: total('output'),
    cacheRead: total('cacheRead'),
    cacheWrite5m: total('cacheWrite') - total('cacheWrite1h'),
    cacheWrite1h: total('cacheWrite1h'),
    hitRatio: ratio(total('cacheRead'), total('input') + total('cacheRead') + total('cacheWrite')),
    usd: listPrice(groups),
  };
}

/** Tokens by how they were billed: in all, and for each model. */
export function tokenUse({ shown: { requests: groups } }: History) {
  const models = [...Map.groupBy(groups, ({ model }) => parseModel(model).label)].map(([model, own]) => ({
    model,
    requests: sum(own, ({ side, requests }) => (side ? 0 : requests)),
    ...totalsOf(own),
  }));
  return {
    cache: totalsOf(groups),
    models: ranked(
      models,
      ({ requests }) => requests,
      ({ model }) => model,
    ),
  };
}
