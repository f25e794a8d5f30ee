import { costOf, parseModel } from '../catalog/models.ts';
import { listPrice } from '../evidence/cost.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { RequestGroup } from '../gather/billing.ts';
import { idleRebuilds, SLOT_MS, tokenSlots } from '../gather/token-slots.ts';
import { groupBy, maxBy, median, ranked, ratio, sum } from '../support/collections.ts';
import { about, counted, date, iso, percent } from '../support/format.ts';
import { priceImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const gathers = { tokenSlots, idleRebuilds };
const WINDOW_MS = 5 * 3_600_000;
/** Rebuilds are a finding from this many, if they are also this share of the list price. */
const COSTLY_REBUILDS = { count: 5, share: 0.1 };

/** Each day's fullest five hours, by the day on which they end. */
function dailyPeaks(rows: Gathered<typeof gathers>['tokenSlots']) {
  const slots = rows.map(({ slot, fresh, read }) => [slot, fresh, read] as const);
  const peaks: { endedAt: number; freshTokens: number; cacheRead: number }[] = [];
  let [oldest, freshTokens, cacheRead, today, nextDay] = [0, 0, 0, 0, 0];
  for (const { 0: slot, 1: fresh, 2: read } of slots) {
    freshTokens += fresh;
    cacheRead += read;
    for (let leaving = slots[oldest]; leaving && leaving[0] <= slot - WINDOW_MS / SLOT_MS; leaving = slots[++oldest]) {
      freshTokens -= leaving[1];
      cacheRead -= leaving[2];
    }
    const start = slot * SLOT_MS;
    if (start >= nextDay) [nextDay, today] = [new Date(start).setHours(24, 0, 0, 0), peaks.length];
    if (freshTokens >= (peaks[today]?.freshTokens ?? 0))
      peaks[today] = { endedAt: start + SLOT_MS - 1, freshTokens, cacheRead };
  }
  return peaks.map((peak) => ({ ...peak, endedAt: iso(peak.endedAt), freshPerHour: Math.round(peak.freshTokens / 5) }));
}

function run(gathered: Gathered<typeof gathers>, context: Evidence) {
  const { history } = context;
  const groups = history.shown.requests;
  const total = (
    own: RequestGroup[],
    key: 'input' | 'output' | 'cacheRead' | 'cacheWrite' | 'cacheWrite1h' | 'requests',
  ): number => sum(own, (group) => group[key]);
  const totals = (own: RequestGroup[]) => {
    const [input, cacheRead, cacheWrite, cacheWrite1h] = [
      total(own, 'input'),
      total(own, 'cacheRead'),
      total(own, 'cacheWrite'),
      total(own, 'cacheWrite1h'),
    ];
    return {
      input,
      output: total(own, 'output'),
      cacheRead,
      cacheWrite5m: cacheWrite - cacheWrite1h,
      cacheWrite1h,
      hitRatio: ratio(cacheRead, input + cacheRead + cacheWrite),
      usd: listPrice(own),
    };
  };
  const rebuilds = gathered.idleRebuilds;
  const peaks = dailyPeaks(gathered.tokenSlots);
  const byModel = [...groupBy(groups, ({ model }) => parseModel(model).label)].map(([model, own]) => ({
    model,
    requests: total(
      own.filter(({ side }) => !side),
      'requests',
    ),
    ...totals(own),
  }));
  return {
    windows: { peaks: peaks.reverse(), medianFreshTokens: median(peaks.map(({ freshTokens }) => freshTokens)) },
    cache: {
      ...totals(groups),
      rebuilds: rebuilds.length,
      rebuiltTokens: sum(rebuilds, ({ cacheWrite }) => cacheWrite),
      rebuiltUsd: sum(rebuilds, (rebuild) =>
        costOf({ ...rebuild, input: 0, output: 0, cacheRead: 0, longPrompt: 0 }, parseModel(rebuild.model)),
      ),
    },
    models: ranked(
      byModel,
      ({ requests }) => requests,
      ({ model }) => model,
    ),
  };
}

type Data = DataOf<typeof run>;
const NO_REQUESTS = 'No request was made in this period.';

function findings({ cache: { rebuilds, rebuiltTokens, rebuiltUsd, usd: allUsd } }: Data): Finding[] {
  if (rebuilds < COSTLY_REBUILDS.count || !rebuiltUsd || rebuiltUsd < (allUsd ?? 0) * COSTLY_REBUILDS.share) return [];
  return [
    {
      title: 'Idle sessions rebuild their cache',
      evidence: `${counted(rebuilds, 'rebuild')} wrote ${about(rebuiltTokens)} tokens again`,
      unit: 'usd',
      value: rebuiltUsd,
      impact: priceImpact(rebuiltUsd),
      advice:
        'Run /compact before a long break, or start a new session after one, rather than going on in a long conversation.',
    },
  ];
}

export const windows: Audit<Data> = {
  id: 'windows',
  question: 'How full do usage windows get, and does the cache help?',
  gathers,
  run,
  answer({ windows: { peaks }, cache }) {
    const peak = maxBy(peaks, ({ freshTokens }) => freshTokens);
    if (!peak || cache.hitRatio === null) return NO_REQUESTS;
    return `The fullest five hours, on ${date(peak.endedAt)}, used ${about(peak.freshTokens)} fresh tokens; over the period, ${percent(cache.hitRatio)} of input came from the cache.`;
  },
  findings,
  tables: {
    windows: table({
      caption: 'Each day’s fullest five hours',
      empty: NO_REQUESTS,
      rows: (data: Data) => data.windows.peaks,
      columns: {
        endedAt: ['Ended', 'time'],
        freshTokens: ['Fresh tokens', 'number'],
        freshPerHour: ['An hour', 'number'],
        cacheRead: ['Read from cache', 'number'],
      },
    }),
    models: table({
      caption: 'Tokens by model',
      empty: NO_REQUESTS,
      rows: (data: Data) => data.models,
      columns: {
        model: ['Model', 'text'],
        requests: ['Requests', 'number'],
        output: ['Output', 'number'],
        cacheRead: ['Cache read', 'number'],
        cacheWrite5m: ['5-minute writes', 'number'],
        cacheWrite1h: ['1-hour writes', 'number'],
        hitRatio: ['Hit ratio', 'percent'],
        usd: ['List price', 'usd'],
      },
    }),
  },
};
