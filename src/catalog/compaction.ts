import client from '../../data/client.json';
import models from '../../data/models.json';
import { clientHas, compareVersions } from './client.ts';
import type { Model } from './models.ts';

/** The client compacts `reserve` tokens short of its window, and ignores a window below `smallestWindow`. */
export const COMPACTION: typeof client.compaction = client.compaction;
/** The windows that the audit replays. */
export const WINDOWS: readonly number[] = [400_000, 300_000, 250_000, 200_000];
const { standard, large, largeFrom } = models.contextWindows;

/** A model that cannot be read is taken to be a current one. */
function isLargeByDefault({ version }: Model): boolean {
  return version === null || compareVersions(version, largeFrom) >= 0;
}

/** Older models have the large window only on request, which transcripts show by a context that needs it. */
export function contextWindow(model: Model, largestContext = 0): number {
  return isLargeByDefault(model) || largestContext > standard ? large : standard;
}

/** The size of context at which a client compacts. `window` is `autoCompactWindow`, or null where none is set. */
export function compactsAt(model: Model, version: string | null, window: number | null, largestContext = 0): number {
  const limit = contextWindow(model, largestContext);
  const byDefault =
    isLargeByDefault(model) && clientHas(version, 'defaultCompactWindow') ? COMPACTION.defaultWindow : limit;
  return Math.min(window ?? byDefault, limit) - COMPACTION.reserve;
}
