import { freshRate } from '../catalog/models.ts';
import type { MissReason } from '../transcript/facts.ts';
import type { PricedRequest } from './priced-request.ts';

export type RebuildCause = 'model-changed' | 'idle' | MissReason | 'unknown';

/** A request that paid the fresh price for tokens that the one before it had sent. */
export interface Rebuild {
  /** Of the request, in its conversation. */
  index: number;
  request: PricedRequest;
  cause: RebuildCause;
  tokens: number;
  /** Above what reading them from the cache would have cost. */
  usd: number | null;
}

const CACHE_LIFETIME_MS = { short: 5 * 60_000, long: 60 * 60_000 };

/** The oldest tokens of a request: those that it read from the cache, or that the request before it had sent. */
export function cachedOrRebuilt(previous: PricedRequest | undefined, request: PricedRequest): number {
  const sentBefore = previous && !request.compacted ? Math.min(previous.context, request.context) : 0;
  return Math.max(request.cacheRead, sentBefore);
}

function causeOf(previous: PricedRequest, request: PricedRequest): RebuildCause {
  if (request.model.label !== previous.model.label) return 'model-changed';
  const lifetime = request.cacheWrite1h > 0 ? CACHE_LIFETIME_MS.long : CACHE_LIFETIME_MS.short;
  return request.at - previous.at > lifetime ? 'idle' : (request.missReason ?? 'unknown');
}

export function rebuildsOf(requests: readonly PricedRequest[]): Rebuild[] {
  const rebuilds: Rebuild[] = [];
  for (let index = 1; index < requests.length; index += 1) {
    const previous = requests[index - 1] as PricedRequest;
    const request = requests[index] as PricedRequest;
    const tokens = cachedOrRebuilt(previous, request) - request.cacheRead;
    if (tokens === 0) continue;
    const { rates } = request;
    const usd = rates && tokens * (freshRate(request, rates) - rates.cacheRead);
    rebuilds.push({ index, request, cause: causeOf(previous, request), tokens, usd });
  }
  return rebuilds;
}

/** Nearly every request writes a few tokens again, since the end of the one before it was never cached. */
export function isSizeable({ tokens }: Rebuild): boolean {
  return tokens >= 1000;
}
