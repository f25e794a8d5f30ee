import type { Evidence } from '../evidence/evidence.ts';
import { ledger } from '../evidence/ledger.ts';
import { limitHits } from '../evidence/limit-hits.ts';
import { maxBy, median } from '../support/collections.ts';
import { about, counted, date, dateTime, percent, usd } from '../support/format.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';
import { dailyPeaks } from './spend/daily-peaks.ts';
import { NO_REQUESTS, SOURCE_PHRASES, sessionAnchor } from './spend/wording.ts';

const gathers = { ledger, limitHits };

function run({ ledger: books, limitHits: hits }: Gathered<typeof gathers>, { history }: Evidence) {
  const peaks = dailyPeaks(books);
  const dearest = hits.at(-1)?.sessions[0]?.session ?? '';
  return {
    windows: {
      peaks,
      medianUsd: median(peaks.flatMap((peak) => peak.usd ?? [])),
      isOneProject: history.filter.project !== null,
      // The last hit's dearest session, unless the filter leaves it out.
      session: books.bySession.has(dearest) ? dearest : null,
    },
    limitHits: hits,
  };
}

type Data = DataOf<typeof run>;
export type LimitHit = Data['limitHits'][number];

/** What the five hours before a hit went to. */
function hoursBefore(hit: LimitHit): string {
  const { usd: spent, requests, unpricedRequests: unpriced, sessions, models, bySource, otherProjectsUsd } = hit;
  const elsewhere = otherProjectsUsd > 0 ? `; other projects spent ${usd(otherProjectsUsd)}` : '';
  const [session, model, source] = [sessions[0], models[0], bySource[0]];
  if (!spent || !session || !model || !source)
    return `The five hours before hold ${requests > 0 ? counted(requests, 'unpriced request') : 'no recorded request'}${elsewhere}.`;
  if (unpriced > 0)
    return `The five hours before hold ${counted(unpriced, 'unpriced request')}, and ${usd(spent)} of others${elsewhere}.`;
  const share = (part: { usd: number | null }): string => percent((part.usd ?? 0) / spent);
  return `The five hours before cost ${usd(spent)} at list price: ${share(session)} of it in one session, ${share(model)} on ${model.model}, and ${share(source)} for ${SOURCE_PHRASES[source.source]}${elsewhere}.`;
}

function findings({ limitHits: hits, windows: { session } }: Data): Finding[] {
  const latest = hits.at(-1);
  if (!latest) return [];
  return [
    {
      title: 'A usage limit stopped the work',
      evidence: `${hits.length > 1 ? 'last ' : ''}on ${dateTime(latest.at)}`,
      unit: 'times',
      value: hits.length,
      impact: counted(hits.length, 'hit'),
      advice: `${hoursBefore(latest)} Limits are not published, and use on claude.ai or another machine counts too. Whatever lowers the spend here makes a limit last longer.`,
      anchor: session && latest.unpricedRequests === 0 ? sessionAnchor(session) : undefined,
    },
  ];
}

export const windows: Audit<Data> = {
  id: 'windows',
  question: 'What used up the usage limits?',
  gathers,
  run,
  answer({ windows: { peaks, isOneProject }, limitHits: hits }) {
    const latest = hits.at(-1);
    if (latest)
      return `A limit was hit ${hits.length > 1 ? `${counted(hits.length, 'time')}, last` : 'once,'} on ${date(latest.at)}. ${hoursBefore(latest)}`;
    const none = `No limit hit is recorded${isOneProject ? ' in this project' : ''}`;
    const dearest = maxBy(peaks, (peak) => peak.usd ?? 0);
    if (dearest?.usd) return `${none}; the dearest five hours, on ${date(dearest.endedAt)}, cost ${usd(dearest.usd)}.`;
    const fullest = maxBy(peaks, ({ freshTokens }) => freshTokens);
    if (!fullest) return NO_REQUESTS;
    return `${none}; the fullest five hours, on ${date(fullest.endedAt)}, used ${about(fullest.freshTokens)} fresh tokens on unpriced models.`;
  },
  findings,
  tables: {
    limitHits: table({
      caption: 'Limit hits, newest first, and the five hours before each',
      empty: 'No limit hit is recorded.',
      rows: (data: Data) =>
        data.limitHits.toReversed().map((hit) => ({
          ...hit,
          session: hit.sessions[0]?.session ?? null,
          model: hit.models[0]?.model ?? null,
          source: hit.bySource[0]?.source ?? null,
        })),
      columns: {
        at: ['Refused', 'time'],
        refusals: ['Refusals', 'number'],
        usd: ['List price', 'usd'],
        session: ['Dearest session', 'text'],
        model: ['Dearest model', 'text'],
        source: ['Dearest source', 'text'],
      },
    }),
    windows: table({
      caption: 'Each day’s dearest five hours',
      empty: NO_REQUESTS,
      rows: (data: Data) => data.windows.peaks,
      columns: {
        endedAt: ['Ended', 'time'],
        usd: ['List price', 'usd'],
        freshTokens: ['Fresh tokens', 'number'],
        freshPerHour: ['Fresh, an hour', 'number'],
        cacheRead: ['Read from cache', 'number'],
      },
    }),
  },
};
