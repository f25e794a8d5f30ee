import { freshRate } from '../catalog/models.ts';
import { BySource } from './by-source.ts';
import type { Conversation } from './conversation.ts';
import type { Layer } from './layers.ts';
import type { PricedRequest } from './priced-request.ts';
import { type Rebuild, rebuildsOf } from './rebuilds.ts';
import type { Source } from './sources.ts';

/** What each request of one conversation paid for, whatever the filter. */
export interface Account {
  conversation: Conversation;
  usd: BySource;
  rebuilds: Rebuild[];
}

/** What a layer's fresh tokens cost its first request, above the read price. */
function entryCost({ fresh }: Layer, request: PricedRequest): number {
  return request.rates ? fresh * (freshRate(request, request.rates) - request.rates.cacheRead) : 0;
}

export function accountOf(conversation: Conversation, layers: readonly Layer[]): Account {
  const { requests } = conversation;
  const usd = BySource.ofLayers(layers, requests.length);
  requests.forEach(({ rates, output }, index) => {
    usd.scale(index, rates?.cacheRead ?? 0);
    usd.add(index, 'output', output * (rates?.output ?? 0));
  });
  for (const layer of layers)
    usd.add(layer.from, layer.source, entryCost(layer, requests[layer.from] as PricedRequest));
  const rebuilds = rebuildsOf(requests);
  for (const rebuild of rebuilds) usd.add(rebuild.index, 'rebuilds', rebuild.usd ?? 0);
  return { conversation, usd, rebuilds };
}

/** Adds something up over the requests that carried a layer. A running sum makes that one step. */
export function overCarriers(
  { requests }: Conversation,
  value: (request: PricedRequest) => number,
): (layer: Layer) => number {
  const before = new Float64Array(requests.length + 1);
  requests.forEach((request, index) => {
    before[index + 1] = (before[index] as number) + value(request);
  });
  return ({ from, until }) => (before[until] as number) - (before[from] as number);
}

/** Gives a layer's carrying cost: what the requests inside the filter paid for it. */
export function carryingCosts(conversation: Conversation): (layer: Layer) => number {
  const reads = overCarriers(conversation, ({ shown, rates }) => (shown && rates ? rates.cacheRead : 0));
  return (layer) => {
    const first = conversation.requests[layer.from] as PricedRequest;
    return layer.tokens * reads(layer) + (first.shown ? entryCost(layer, first) : 0);
  };
}

export function sourceOfAside({ role }: PricedRequest): Source {
  return role === 'request' ? 'output' : 'side-requests';
}
