import { COMPACTION, WINDOWS } from '../catalog/compaction.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { type Books, isMain, ledger } from '../evidence/ledger.ts';
import { isShown } from '../ledger/priced-request.ts';
import { replay } from '../ledger/replay.ts';
import { SOURCES } from '../ledger/sources.ts';
import { type Total, totalOf, totalsBy } from '../ledger/totals.ts';
import { ranked, ratio, sum } from '../support/collections.ts';
import { counted, iso, list, percent, startOfDay, usd } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';
import { spendByName } from './spend/by-name.ts';
import { idleReturns, rebuildsByCause } from './spend/rebuild-costs.ts';
import { reconcile } from './spend/reconcile.ts';
import { tokenUse } from './spend/token-use.ts';
import { NO_REQUESTS, SOURCE_PHRASES, UNPRICED } from './spend/wording.ts';

const gathers = { ledger };

function bySource({ shown }: Books) {
  const [sessions, subagents] = [true, false].map((wanted) =>
    totalOf(
      shown.filter((account) => isMain(account) === wanted),
      isShown,
    ),
  ) as [Total, Total];
  const rows = SOURCES.map((source) => ({
    source,
    usd: sessions.of(source) + subagents.of(source),
    sessionsUsd: sessions.of(source),
    subagentsUsd: subagents.of(source),
  }));
  return ranked(
    rows.filter((row) => row.usd > 0),
    (row) => row.usd,
    ({ source }) => source,
  );
}

function byModel({ shown }: Books) {
  const totals = totalsBy(shown, (request) => (request.shown ? request.model.label : undefined));
  return ranked(
    [...totals].map(([model, total]) => ({
      model,
      requests: total.requests,
      usd: total.usd,
      bySource: total.bySource(),
    })),
    (row) => row.usd,
    ({ model }) => model,
  );
}

function byDay({ shown }: Books) {
  const totals = totalsBy(shown, (request) => (request.shown && request.at > 0 ? startOfDay(request.at) : undefined));
  return [...totals]
    .sort(([a], [b]) => a - b)
    .map(([day, total]) => ({ day: iso(day), usd: total.usd, bySource: total.bySource() }));
}

function replays({ shown, usd: spent }: Books) {
  return WINDOWS.map((window) => {
    const compactsAt = window - COMPACTION.reserve;
    // The others would replay as they were recorded.
    const long = shown.filter(({ conversation }) => conversation.peakContext > compactsAt);
    const { usd: replayed, compactions } = replay(
      long.map(({ conversation }) => conversation),
      { compactsAt: () => () => compactsAt },
    );
    const saved = sum(long, ({ shownUsd }) => shownUsd) - replayed;
    return { window, compactsAt, usd: spent === null ? null : spent - saved, compactions };
  });
}

function run({ ledger: books }: Gathered<typeof gathers>, { history }: Evidence) {
  const models = byModel(books);
  return {
    ...tokenUse(history),
    spend: {
      usd: books.usd,
      bySource: bySource(books),
      byName: spendByName(books),
      byModel: models,
      byDay: byDay(books),
      unpriced: models.filter((row) => row.usd === null).map(({ model, requests }) => ({ model, requests })),
      rebuilds: rebuildsByCause(books),
      idleReturns: idleReturns(books),
      replay: replays(books),
      reconciliation: reconcile(books),
    },
  };
}

export type SpendData = DataOf<typeof run>;

export function withShares<Row extends { usd: number | null }>({ spend }: SpendData, rows: readonly Row[]) {
  return rows.map((row) => ({ ...row, share: row.usd === null ? null : ratio(row.usd, spend.usd ?? 0) }));
}

export const spend: Audit<SpendData> = {
  id: 'spend',
  question: 'Where did the money go?',
  gathers,
  run,
  answer({ spend: { usd: spent, bySource: sources, unpriced } }) {
    if (!spent) return unpriced.length > 0 ? UNPRICED : NO_REQUESTS;
    const largest = sources.slice(0, 3).map((row) => `${percent(row.usd / spent)} to ${SOURCE_PHRASES[row.source]}`);
    const requests = sum(unpriced, (row) => row.requests);
    const without =
      requests > 0 ? `; ${counted(requests, 'unpriced request is', 'unpriced requests are')} not in it` : '';
    return `Of ${usd(spent)} at list price, ${list(largest).replace(' to ', ' went to ')}${without}.`;
  },
  tables: {
    spendSources: table({
      caption: 'By source',
      empty: UNPRICED,
      rows: (data: SpendData) => withShares(data, data.spend.bySource),
      columns: {
        source: ['Source', 'source'],
        usd: ['List price', 'usd'],
        share: ['Share', 'percent'],
        sessionsUsd: ['In sessions', 'usd'],
        subagentsUsd: ['In subagents', 'usd'],
      },
    }),
    spend: table({
      caption: 'By name',
      empty: UNPRICED,
      rows: (data: SpendData) => withShares(data, data.spend.byName).map((row) => ({ kind: null, ...row })),
      columns: {
        name: ['Name', 'prose'],
        source: ['Source', 'source'],
        usd: ['List price', 'usd'],
        share: ['Share', 'percent'],
        kind: ['Part', 'text'],
      },
    }),
    spendModels: table({
      caption: 'By model and source',
      empty: UNPRICED,
      rows: (data: SpendData) =>
        withShares(
          data,
          data.spend.byModel.flatMap(({ model, bySource: sources }) => sources.map((row) => ({ model, ...row }))),
        ),
      columns: {
        model: ['Model', 'text'],
        source: ['Source', 'source'],
        usd: ['List price', 'usd'],
        share: ['Share', 'percent'],
      },
    }),
    models: table({
      caption: 'Tokens by model',
      empty: NO_REQUESTS,
      rows: (data: SpendData) => data.models,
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
