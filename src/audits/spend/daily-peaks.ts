import type { Books } from '../../evidence/ledger.ts';
import { WINDOW_MS } from '../../evidence/limit-hits.ts';
import { forEachPaid } from '../../ledger/totals.ts';
import { memoize } from '../../support/collections.ts';
import { iso, startOfDay } from '../../support/format.ts';

const SLOT_MS = 5 * 60_000;

interface Use {
  usd: number;
  /** Requests with a known price. */
  priced: number;
  freshTokens: number;
  cacheRead: number;
}

function add(total: Use, use: Use, sign: 1 | -1): void {
  total.usd += sign * use.usd;
  total.priced += sign * use.priced;
  total.freshTokens += sign * use.freshTokens;
  total.cacheRead += sign * use.cacheRead;
}

const noUse = (): Use => ({ usd: 0, priced: 0, freshTokens: 0, cacheRead: 0 });

/** What each five minutes used, in order. There are far fewer of them to sort than requests. */
function slotsOf({ shown }: Books): (Use & { start: number })[] {
  const slots: (Use & { start: number })[] = [];
  const slotOf = memoize((slot: number) => slots[slots.push({ ...noUse(), start: slot * SLOT_MS }) - 1] as Use);
  forEachPaid(shown, ({ shown: isShown, at, usd, context, output, cacheRead }) => {
    if (!isShown || at === 0) return;
    const use = { usd: usd ?? 0, priced: Number(usd !== null), freshTokens: context - cacheRead + output, cacheRead };
    add(slotOf(Math.floor(at / SLOT_MS)), use, 1);
  });
  return slots.sort((a, b) => a.start - b.start);
}

/** Each day's dearest five hours, by the day on which they end, newest first. With no price, its fullest. */
export function dailyPeaks(books: Books) {
  const slots = slotsOf(books);
  const peaks = new Map<number, Use & { endedAt: number }>();
  const window = noUse();
  let oldest = 0;
  for (const slot of slots) {
    add(window, slot, 1);
    for (let leaving = slots[oldest]; leaving && leaving.start <= slot.start - WINDOW_MS; leaving = slots[++oldest])
      add(window, leaving, -1);
    const day = startOfDay(slot.start);
    const peak = peaks.get(day);
    const lead = !peak
      ? 1
      : peak.priced + window.priced > 0
        ? window.usd - peak.usd
        : window.freshTokens - peak.freshTokens;
    if (lead >= 0) peaks.set(day, { ...window, endedAt: slot.start + SLOT_MS - 1 });
  }
  return [...peaks.values()].reverse().map(({ endedAt, usd, priced, freshTokens, cacheRead }) => ({
    endedAt: iso(endedAt),
    usd: priced > 0 ? usd : null,
    freshTokens,
    freshPerHour: Math.round(freshTokens / 5),
    cacheRead,
  }));
}
