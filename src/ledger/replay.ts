import type { Model, Rates } from '../catalog/models.ts';
import { freshRate, priceAt } from '../catalog/models.ts';
import type { Conversation } from './conversation.ts';
import { type PricedRequest, ratesFor } from './priced-request.ts';

/** What is different in a replay. With none of these it gives the recorded spend. */
export interface ReplayOptions {
  /** The context above which the client compacts on a model, or null to leave a request as it was. */
  compactsAt?: (conversation: Conversation) => (model: Model) => number | null;
  /** Taken off the start of every request. */
  savedTokens?: (conversation: Conversation) => number;
  /** The model that serves it instead. One with no known price changes nothing. */
  model?: (conversation: Conversation) => Model | undefined;
  /** Prices all stored history, as advice must. */
  ignoresFilter?: boolean;
}

export interface Replayed {
  /** At list price, leaving out requests that were made on an unpriced model. */
  usd: number;
  /** Those that the replay adds. */
  compactions: number;
}

/** A compaction writes a summary, and work goes on from the startup and a refill. Both sizes err against the saving. */
export const MODELLED_COMPACTION = { summaryTokens: 8000, refillTokens: 40_000 };
/** A context that falls below this share of the one before was cleared, though no compaction was recorded. */
const CLEARED_BELOW = 0.7;

function replayOne(conversation: Conversation, options: ReplayOptions, total: Replayed): void {
  const { requests, asides } = conversation;
  const model = options.model?.(conversation);
  const compactsAt = options.compactsAt?.(conversation);
  const counts = ({ shown, copied }: PricedRequest): boolean => (options.ignoresFilter ? !copied : shown);
  const firstContext = requests[0]?.context ?? 0;
  const saved = Math.min(firstContext, options.savedTokens?.(conversation) ?? 0);
  const startup = firstContext - saved;
  const afterCompaction = startup + MODELLED_COMPACTION.refillTokens;
  let dropped = 0;
  let previousContext = 0;
  for (const request of requests) {
    if (request.compacted || request.context < CLEARED_BELOW * previousContext) dropped = 0;
    previousContext = request.context;
    const whole = Math.max(0, request.context - saved);
    const context = Math.max(whole - dropped, Math.min(whole, startup));
    const threshold = compactsAt?.(request.model) ?? Number.POSITIVE_INFINITY;
    const compacts = context > threshold && afterCompaction < threshold;
    if (compacts) dropped = whole - afterCompaction;
    if (!counts(request)) continue;

    if (compacts) total.compactions += 1;
    if (request.usd === null) continue;
    if (context === request.context && !compacts && !model) {
      total.usd += request.usd;
      continue;
    }
    const rates = (model && ratesFor(request, model, context)) ?? (ratesFor(request, request.model, context) as Rates);
    total.usd += priceAt(request, rates, context, Math.max(0, request.cacheRead - (request.context - context)));
    if (compacts)
      total.usd +=
        MODELLED_COMPACTION.summaryTokens * rates.output +
        startup * rates.cacheRead +
        MODELLED_COMPACTION.refillTokens * freshRate(request, rates);
  }
  for (const aside of asides) if (counts(aside)) total.usd += aside.usd ?? 0;
}

/**
 * Prices the requests inside the filter under other settings, all at once, so that a token saved twice counts once.
 * It is modelled: it assumes that the work stays the same.
 */
export function replay(conversations: Iterable<Conversation>, options: ReplayOptions = {}): Replayed {
  const total = { usd: 0, compactions: 0 };
  for (const conversation of conversations) replayOne(conversation, options, total);
  return total;
}
