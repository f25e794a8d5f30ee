import { costOf, parseModel } from '../catalog/models.ts';
import type { RequestGroup } from '../gather/billing.ts';
import { memoize, sumKnown } from '../support/collections.ts';
import type { Transcript } from './transcript.ts';

/** At list price, leaving out what is unpriced. */
export function listPrice(groups: readonly RequestGroup[]): number | null {
  return sumKnown(groups, (group) => costOf(group, parseModel(group.model)));
}

/** What one token at the start of each of these requests cost. */
function prefixCost(group: RequestGroup): number | null {
  const { requests, uncached, written, written1h } = group;
  const tokens = {
    input: uncached,
    output: 0,
    cacheRead: requests - written - uncached,
    cacheWrite: written,
    cacheWrite1h: written1h,
  };
  return group.side ? null : costOf({ ...group, ...tokens }, parseModel(group.model));
}

/** What one token of startup context cost in a transcript: read from the cache, or written where it was cold. */
export const startupTokenPrice: (transcript: Transcript) => number | null = memoize(({ shownRequests }: Transcript) =>
  sumKnown(shownRequests, prefixCost),
);

export const spendIn: (transcript: Transcript) => number | null = memoize(({ shownRequests }: Transcript) =>
  listPrice(shownRequests),
);

export function tokensOf({ input, output, cacheRead, cacheWrite }: RequestGroup): number {
  return input + output + cacheRead + cacheWrite;
}
