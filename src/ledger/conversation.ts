import { sumKnown } from '../support/collections.ts';
import type { PricedRequest } from './priced-request.ts';

/** A smaller result is known only by its kind. No output cap can be set below this either. */
export const LARGE_RESULT_CHARS = 4000;

/** Sizes are null where they were never recorded. */
export interface Call {
  /** Given only for a large result, which a fork may carry too. */
  largeId: string | null;
  /** Of the request that made it. */
  position: number | null;
  tool: string;
  target: string | null;
  inputChars: number | null;
  resultChars: number | null;
  pictures: number | null;
  /** Its conversation's own, and inside the filter. */
  shown: boolean;
  fileId: number | null;
  line: number | null;
}

export interface Addition {
  /** Of the first request that carried it. */
  position: number;
  source: 'prompts' | 'injected' | 'results';
  name: string;
  chars: number;
}

/** A session or a subagent run, as the ledger sees it. Every list is in order of position. */
export interface Conversation {
  transcriptId: number;
  /** Those that carried its context. */
  requests: PricedRequest[];
  /** What was billed with no context of its own: advisors, declined attempts, search fees. */
  asides: PricedRequest[];
  /** The largest context of them all, whatever the filter. */
  peakContext: number;
  /** Made on demand, so that only one conversation's are in memory at a time. */
  contents(): { calls: Call[]; additions: Addition[] };
}

function largestContext(requests: readonly PricedRequest[]): number {
  return requests.reduce((peak, { context }) => Math.max(peak, context), 0);
}

export function conversationOf(
  transcriptId: number,
  billed: readonly PricedRequest[],
  contents: Conversation['contents'],
): Conversation {
  const carriesContext = ({ role, context }: PricedRequest): boolean => role === 'request' && context > 0;
  const requests = billed.filter(carriesContext);
  return {
    transcriptId,
    requests,
    peakContext: largestContext(requests),
    asides: billed.filter((request) => !carriesContext(request)),
    contents,
  };
}

/** At list price, or null where none of the requests that count has a known one. */
export function priceOf({ requests, asides }: Conversation, counts: (request: PricedRequest) => boolean) {
  const price = (request: PricedRequest): number | null => (counts(request) ? request.usd : null);
  return sumKnown([requests, asides], (some) => sumKnown(some, price));
}

/** The largest context of the requests that count. */
export function peakOf({ requests }: Conversation, counts: (request: PricedRequest) => boolean): number | null {
  return largestContext(requests.filter(counts)) || null;
}
