import { costOf, parseModel } from '../catalog/models.ts';
import type { RequestGroup } from '../store/activity.ts';
import { memoize, sumKnown } from '../support/collections.ts';
import type { Transcript } from './transcript.ts';

/** At list price, leaving out what is unpriced. */
export function listPrice(groups: readonly RequestGroup[]): number | null {
  return sumKnown(groups, (group) => costOf(group, parseModel(group.model)));
}

function prefixCost({
  model,
  advisor,
  requests,
  uncached,
  written,
  written1h,
  fast,
  usOnly,
  longPrompt,
}: RequestGroup): number | null {
  const cacheRead = requests - written - uncached;
  const billing = {
    input: uncached,
    output: 0,
    cacheRead,
    cacheWrite: written,
    cacheWrite1h: written1h,
    fast,
    usOnly,
    longPrompt,
  };
  return advisor ? null : costOf(billing, parseModel(model));
}

/** What one token of startup context cost in these transcripts: read from the cache, or written where it was cold. */
export function startupTokenPrice(transcripts: readonly Transcript[]): number | null {
  return sumKnown(transcripts, tokenPriceIn);
}

const tokenPriceIn = memoize(({ shownRequests }: Transcript) => sumKnown(shownRequests, prefixCost));

export function tokensOf({ input, output, cacheRead, cacheWrite }: RequestGroup): number {
  return input + output + cacheRead + cacheWrite;
}
