import type { Evidence } from '../evidence/evidence.ts';
import { ledger } from '../evidence/ledger.ts';
import { limitHits } from '../evidence/limit-hits.ts';
import { transcriptFiles } from '../gather/transcript-files.ts';
import type { RebuildCause } from '../ledger/rebuilds.ts';
import { ranked, ratio, sum, sumKnown } from '../support/collections.ts';
import { about, counted, percent, usd } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';
import { REBUILD_CAUSES } from './rebuilds.ts';
import { idleReturns } from './spend/rebuild-costs.ts';
import { type SessionStory, storyOf } from './spend/session-story.ts';
import { describeEntry, SOURCE_PHRASES } from './spend/wording.ts';

const DEAREST = 20;
const IN_ANSWER = 10;

const gathers = { ledger, limitHits, transcriptFiles };

function run(
  { ledger: books, limitHits: hits, transcriptFiles: files }: Gathered<typeof gathers>,
  { history }: Evidence,
) {
  const lost = Map.groupBy(
    history.shown.runs.filter(({ resultOnly }) => resultOnly),
    ({ session }) => session,
  );
  const cited = [idleReturns(books)?.session, hits.at(-1)?.sessions[0]?.session];
  const all = ranked(
    [...books.bySession].map(([session, own]) => ({ session, own, usd: sumKnown(own, ({ shownUsd }) => shownUsd) })),
    (row) => row.usd,
    ({ session }) => session,
  );
  return {
    isAllPriced: books.shown.every(({ conversation }) =>
      conversation.requests.every(({ usd, shown }) => usd !== null || !shown),
    ),
    dearSessions: all
      .filter((row, rank) => (rank < DEAREST && row.usd) || cited.includes(row.session))
      .map((row) => ({
        ...storyOf(row.session, row.own, files),
        runsWithoutTranscript: lost.get(row.session)?.length ?? 0,
        share: row.usd === null ? null : ratio(row.usd, books.usd ?? 0),
      })),
  };
}

type Data = DataOf<typeof run>;
type MainThread = NonNullable<SessionStory['main']>;

function largestPart({ bySource: [largest], dearest, rebuilds }: MainThread, whole: number): string {
  if (!largest) return 'its model has no known price';
  const { source } = largest;
  const part = `the largest part, ${percent(largest.usd / whole)}, went to ${SOURCE_PHRASES[source]}`;
  if (!dearest) return part;
  const most = dearest.usd > largest.usd / 2 ? 'mostly' : 'above all';
  if (source === 'rebuilds')
    return `${part} ${counted(rebuilds, 'time')}, ${most} ${REBUILD_CAUSES[dearest.name as RebuildCause].when}`;
  const name = describeEntry(dearest);
  return name === SOURCE_PHRASES[source] ? part : `${part}, ${most} ${name}`;
}

/** One sentence on why a session cost what it did. */
export function whyDear({ usd: spent, main, subagents }: SessionStory): string {
  const [dearestType] = subagents;
  const delegated = sum(subagents, (type) => type.usd);
  if (dearestType && spent && delegated > (main?.bySource[0]?.usd ?? 0)) {
    const runs = sum(subagents, (type) => type.runs);
    const which = subagents.length > 1 ? `, above all ${dearestType.agentType}` : ` (${dearestType.agentType})`;
    return `${percent(delegated / spent)} of it went to ${counted(runs, 'subagent run')}${which}.`;
  }
  if (!main) return 'It made no priced request of its own in this period.';
  const compactions = main.curve.compactions.length;
  const compacted = compactions === 0 ? 'no compaction' : counted(compactions, 'compaction');
  const average = main.requests > 1 ? ' on average' : '';
  return `${counted(main.requests, 'request')} carried ${about(main.meanTokens)} tokens${average}, with ${compacted}; ${largestPart(main, spent ?? 0)}.`;
}

const NONE = 'No session of this period has a known price.';

export const dearSessions: Audit<Data> = {
  id: 'dear-sessions',
  question: 'Which sessions cost most, and why?',
  gathers,
  run,
  answer({ dearSessions: all, isAllPriced }) {
    const [dearest] = all;
    if (!dearest?.usd) return NONE;
    const alone = `The dearest session cost ${usd(dearest.usd)}, ${percent(dearest.share ?? 0)} of the spend${isAllPriced ? '' : ' that has a known price'}`;
    if (all.length <= IN_ANSWER) return `${alone}.`;
    return `${alone}, and the ${IN_ANSWER} dearest together ${percent(sum(all.slice(0, IN_ANSWER), ({ share }) => share))}.`;
  },
  tables: {
    dearSessions: table({
      caption: 'The dearest sessions',
      empty: NONE,
      rows: (data: Data) =>
        data.dearSessions.map((story) => {
          const { session, project, startedAt, usd: spent, share, file, gone, main } = story;
          const peakTokens = main?.peakTokens ?? null;
          return { session, project, startedAt, usd: spent, share, peakTokens, why: whyDear(story), file, gone };
        }),
      columns: {
        session: ['Session', 'text'],
        project: ['Project', 'project'],
        startedAt: ['Started', 'time'],
        usd: ['List price', 'usd'],
        peakTokens: ['Peak tokens', 'number'],
        why: ['Why', 'prose'],
        file: ['Transcript', 'path'],
      },
    }),
  },
};
