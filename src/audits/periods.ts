import type { Evidence } from '../evidence/evidence.ts';
import { type Books, isMain, ledger } from '../evidence/ledger.ts';
import { SOURCES } from '../ledger/sources.ts';
import { type Total, totalsBy } from '../ledger/totals.ts';
import { median, ranked, ratio } from '../support/collections.ts';
import { about, counted, DAY_MS, date, iso, number, percent, usd } from '../support/format.ts';
import { type Audit, type Gathered, table } from './audit.ts';
import { isCovered, periodsToCompare, type Span } from './spend/compared-periods.ts';
import { SOURCE_PHRASES } from './spend/wording.ts';

/** With more requests unpriced, the dollars of two periods cannot be set against each other. */
const MOST_UNPRICED = 0.01;

/** A startup that moved by this much is told beside the spend. */
const NOTABLE_CHANGE = 0.2;

const gathers = { ledger };

const includes = ({ from, to }: Span, time: number): boolean => time >= from && time < to;

const isPriced = ({ requests, pricedRequests }: Total): boolean => pricedRequests >= requests * (1 - MOST_UNPRICED);

function figuresOf({ accounts }: Books, span: Span, total: Total) {
  const started = accounts.filter((account) => isMain(account) && includes(span, account.transcript.startedAt));
  return {
    from: iso(span.from),
    to: iso(span.to - 1),
    requests: total.requests,
    usd: isPriced(total) ? total.usd : null,
    usdPerRequest: total.usd === null || !isPriced(total) ? null : ratio(total.usd, total.pricedRequests),
    contextPerRequest: ratio(total.context, total.requests),
    startupTokens: median(started.flatMap(({ transcript }) => transcript.startupTokens ?? [])),
  };
}

function compare(books: Books, spans: [current: Span, before: Span]) {
  const [currentSpan, beforeSpan] = spans;
  const starts = books.accounts.filter(isMain).flatMap(({ transcript }) => transcript.startedAt || []);
  if (!isCovered(beforeSpan, starts)) return null;
  const totals = totalsBy(books.accounts, ({ at }) => spans.find((span) => includes(span, at)));
  const [current, before] = [totals.get(currentSpan), totals.get(beforeSpan)];
  if (!current || !before) return null;
  const moves = SOURCES.map((source) => ({ source, usd: current.of(source), usdBefore: before.of(source) }));
  return {
    days: Math.max(1, Math.round((currentSpan.to - currentSpan.from) / DAY_MS)),
    current: figuresOf(books, currentSpan, current),
    before: figuresOf(books, beforeSpan, before),
    bySource: ranked(
      isPriced(current) && isPriced(before) ? moves.filter((move) => move.usd + move.usdBefore > 0) : [],
      (move) => Math.abs(move.usd - move.usdBefore),
      ({ source }) => source,
    ),
  };
}

function run({ ledger: books }: Gathered<typeof gathers>, { history }: Evidence): Data {
  for (const spans of periodsToCompare(history)) {
    const comparison = compare(books, spans);
    if (comparison) return { comparison };
  }
  return { comparison: null };
}

type Data = { comparison: ReturnType<typeof compare> };

const changeOf = (now: number | null, before: number | null): number | null =>
  now === null || !before ? null : now / before - 1;

function moreOrLess(change: number): string {
  return Math.abs(change) < 0.005 ? 'about the same' : `${percent(Math.abs(change))} ${change > 0 ? 'more' : 'less'}`;
}

const NOTHING_BEFORE =
  'There is nothing to compare with: the history does not cover an earlier period of the same length.';

export const periods: Audit<Data> = {
  id: 'periods',
  question: 'How does this period compare with the one before?',
  gathers,
  run,
  answer({ comparison }) {
    if (!comparison) return NOTHING_BEFORE;
    const { days, current, before, bySource } = comparison;
    const [moved] = bySource;
    const period = `the ${counted(days, 'day')} to ${date(current.to)}`;
    const change = changeOf(current.usdPerRequest, before.usdPerRequest);
    if (!moved || change === null)
      return `There were ${counted(current.requests, 'request')} in ${period} against ${number(before.requests)} before, and too many have no known price to compare their spend.`;
    const movement =
      moved.usd === moved.usdBefore
        ? ''
        : `; the spend on ${SOURCE_PHRASES[moved.source]} ${moved.usd > moved.usdBefore ? 'rose' : 'fell'} most`;
    const started =
      Math.abs(changeOf(current.startupTokens, before.startupTokens) ?? 0) >= NOTABLE_CHANGE
        ? ` The median session started at ${about(current.startupTokens ?? 0)} tokens, against ${about(before.startupTokens ?? 0)}.`
        : '';
    return `Spend in ${period} was ${usd(current.usd ?? 0)} against ${usd(before.usd ?? 0)} before, and a request cost ${moreOrLess(change)}${movement}.${started}`;
  },
  tables: {
    periods: table({
      caption: 'This period against the one before',
      empty: NOTHING_BEFORE,
      rows: ({ comparison }: Data) =>
        (comparison ? [comparison.current, comparison.before] : []).map((row) => ({
          ...row,
          usdPerThousand: row.usdPerRequest && row.usdPerRequest * 1000,
        })),
      columns: {
        from: ['From', 'time'],
        to: ['To', 'time'],
        usd: ['List price', 'usd'],
        requests: ['Requests', 'number'],
        usdPerThousand: ['Price of 1,000 requests', 'usd'],
        contextPerRequest: ['Context a request', 'number'],
        startupTokens: ['Startup, median', 'number'],
      },
    }),
    periodSources: table({
      caption: 'Sources, by how far they moved',
      empty: NOTHING_BEFORE,
      rows: ({ comparison }: Data) => comparison?.bySource ?? [],
      columns: { source: ['Source', 'source'], usd: ['This period', 'usd'], usdBefore: ['The one before', 'usd'] },
    }),
  },
};
