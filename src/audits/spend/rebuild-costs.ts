import { type Books, isMain } from '../../evidence/ledger.ts';
import { isSizeable } from '../../ledger/rebuilds.ts';
import { MODELLED_COMPACTION } from '../../ledger/replay.ts';
import { concatAll, count, maxBy, ranked, sum, sumKnown } from '../../support/collections.ts';

export function rebuildsByCause({ shown }: Books) {
  const all = concatAll(shown, ({ rebuilds }) => rebuilds).filter(({ request }) => request.shown);
  const rows = [...Map.groupBy(all, ({ cause }) => cause)].map(([cause, own]) => ({
    cause,
    requests: count(own, isSizeable),
    tokens: sum(own, ({ tokens }) => tokens),
    usd: sumKnown(own, ({ usd }) => usd),
  }));
  return ranked(
    rows,
    ({ usd }) => usd,
    ({ cause }) => cause,
  );
}

/** Going back to a large session after its cache has expired. What a compacted one would have written again is no saving. */
export function idleReturns({ shown }: Books) {
  const returns = shown.filter(isMain).flatMap(({ conversation, transcript: { session }, rebuilds }) => {
    const compacted = (conversation.requests[0]?.context ?? 0) + MODELLED_COMPACTION.refillTokens;
    return rebuilds
      .filter(({ request, cause, tokens, usd }) => request.shown && cause === 'idle' && tokens > compacted && usd)
      .map(({ tokens, usd }) => ({ session, tokens, savedUsd: (usd ?? 0) * (1 - compacted / tokens) }));
  });
  const bySession = Map.groupBy(returns, ({ session }) => session);
  const dearest = maxBy(bySession, ([, own]) => sum(own, ({ savedUsd }) => savedUsd));
  if (!dearest) return null;
  return {
    times: returns.length,
    sessions: bySession.size,
    tokens: sum(returns, ({ tokens }) => tokens),
    savedUsd: sum(returns, ({ savedUsd }) => savedUsd),
    session: dearest[0],
  };
}
