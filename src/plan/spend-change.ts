import { listPrice } from '../evidence/cost.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { count, memoize, sum } from '../support/collections.ts';
import { DAY_MS } from '../support/format.ts';
import type { Applied } from './action-kind.ts';

/** List price a request, in the conversations that an action reaches. Null where there is too little to tell. */
export interface SpendChange {
  usdPerRequestBefore: number | null;
  usdPerRequestPredicted: number | null;
  usdPerRequestAfter: number | null;
}

export const ENOUGH_TO_COMPARE = { sessions: 3, requests: 50 };
const BASELINE_DAYS = 30;

const usdPerRequest = memoize((transcripts: readonly Transcript[]): number | null => {
  const priced = transcripts.flatMap(({ requests }) => requests).filter((group) => listPrice([group]) !== null);
  const requests = sum(priced, (group) => (group.side ? 0 : group.requests));
  const sessions = count(transcripts, ({ kind }) => kind === 'session');
  return sessions >= ENOUGH_TO_COMPARE.sessions && requests >= ENOUGH_TO_COMPARE.requests
    ? (listPrice(priced) ?? 0) / requests
    : null;
});

/** The last month before the change, or all that there is if that is too little. */
const baseline = memoize((before: readonly Transcript[]): number | null => {
  const since = (before.at(-1)?.startedAt ?? 0) - BASELINE_DAYS * DAY_MS;
  return usdPerRequest(before.filter(({ startedAt }) => startedAt >= since)) ?? usdPerRequest(before);
});

export function spendChange({ action, before, after }: Applied): SpendChange {
  const usdPerRequestBefore = baseline(before);
  // An action from format 1 has no share.
  const share = action.savedShare ?? null;
  return {
    usdPerRequestBefore,
    usdPerRequestPredicted: usdPerRequestBefore === null || share === null ? null : usdPerRequestBefore * (1 - share),
    usdPerRequestAfter: usdPerRequest(after),
  };
}
