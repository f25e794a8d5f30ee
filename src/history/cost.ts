import { type Billing, costOf, type Model, parseModel } from '../catalog/models.ts';
import { sumKnown } from '../collections.ts';
import type { RequestGroup } from '../store/activity.ts';

/** At list price, leaving out what is unpriced. With `model`, what the same tokens would cost there. */
export function listPrice(groups: readonly (Billing & { model: string | null })[], model?: Model): number | null {
  return sumKnown(groups, (group) => costOf(group, model ?? parseModel(group.model)));
}

/** What one token of startup context cost over these requests: read from the cache, or written where it was cold. */
export function startupTokenPrice(groups: readonly RequestGroup[]): number | null {
  return listPrice(
    groups
      .filter(({ advisor }) => !advisor)
      .map((group) => ({
        ...group,
        input: group.uncached,
        output: 0,
        cacheRead: group.requests - group.written - group.uncached,
        cacheWrite: group.written,
        cacheWrite1h: group.written1h,
      })),
  );
}

export function tokensOf({ input, output, cacheRead, cacheWrite }: RequestGroup): number {
  return input + output + cacheRead + cacheWrite;
}
