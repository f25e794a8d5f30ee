import { sql } from 'kysely';
import { parseModel } from '../catalog/models.ts';
import { groupBy, maxBy, median, ranked, ratio, sum } from '../collections.ts';
import { about, counted, date, iso, percent, usd } from '../format.ts';
import type { RequestGroup } from '../history/activity.ts';
import { listPrice } from '../history/cost.ts';
import { type Audit, type Context, type DataOf, type Finding, table } from './audit.ts';

const MINUTE_MS = 60_000;
const WINDOW_MS = 5 * 60 * MINUTE_MS;
const SLOT_MS = 5 * MINUTE_MS;
/** Rebuilds are a finding from this many, if they are also this share of the list price. */
const COSTLY_REBUILDS = { count: 5, share: 0.1 };

/** Each day's fullest five hours, by the day on which they end. */
async function dailyPeaks({ db, history }: Context) {
  const slots = await db
    .selectFrom('requests')
    .select(({ fn }) => [
      sql<number>`at / ${sql.lit(SLOT_MS)} * ${sql.lit(SLOT_MS)}`.as('start'),
      sql<number>`sum(input + output + cacheWrite)`.as('fresh'),
      fn.sum<number>('cacheRead').as('read'),
    ])
    .where('at', '>', 0)
    .where(history.shownFacts)
    .groupBy('start')
    .orderBy('start')
    .execute();
  let [oldest, freshTokens, cacheRead] = [0, 0, 0];
  const windows = slots.map(({ start, fresh, read }) => {
    freshTokens += fresh;
    cacheRead += read;
    for (let slot = slots[oldest]; slot && slot.start <= start - WINDOW_MS; slot = slots[++oldest]) {
      freshTokens -= slot.fresh;
      cacheRead -= slot.read;
    }
    return { start, freshTokens, cacheRead };
  });
  return [...groupBy(windows, ({ start }) => date(start)).values()]
    .flatMap((day) => maxBy(day, (window) => window.freshTokens) ?? [])
    .map(({ start, ...tokens }) => ({
      endedAt: iso(start + SLOT_MS - 1),
      ...tokens,
      freshPerHour: Math.round(tokens.freshTokens / 5),
    }));
}

async function run(context: Context) {
  const { db, history } = context;
  const groups = history.shown.transcripts.flatMap(({ shownRequests }) => shownRequests);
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
  // The cache had run out: the gap outlasted it, and more was written than read.
  const rebuilds = await db
    .selectFrom('requests')
    .select(['model', 'cacheWrite', 'cacheWrite1h', 'fast', 'usOnly'])
    .where('idleMs', '>', sql<number>`iif(cacheWrite1h > 0, 60, 5) * ${sql.lit(MINUTE_MS)}`)
    .whereRef('cacheWrite', '>', 'cacheRead')
    .where(history.shownFacts)
    .execute();
  const peaks = await dailyPeaks(context);
  const byModel = [...groupBy(groups, ({ model }) => parseModel(model).label)].map(([model, own]) => ({
    model,
    requests: total(
      own.filter(({ advisor }) => !advisor),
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
      rebuiltUsd: listPrice(
        rebuilds.map((rebuild) => ({ ...rebuild, input: 0, output: 0, cacheRead: 0, longPrompt: 0 })),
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
      impact: `${usd(rebuiltUsd)} at list price`,
      advice:
        'Run /compact before a long break, or start a new session after one, rather than going on in a long conversation.',
    },
  ];
}

export const windows: Audit<Data> = {
  id: 'windows',
  question: 'How full do usage windows get, and does the cache help?',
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
