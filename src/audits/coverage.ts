import { DEFAULT_RETENTION_DAYS } from '../catalog/client.ts';
import { PRICES_AS_OF } from '../catalog/models.ts';
import { listPrice } from '../evidence/cost.ts';
import { driftIn } from '../evidence/drift.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { RECENT_DAYS } from '../evidence/history.ts';
import { isScanIncomplete } from '../evidence/scan-gaps.ts';
import type { RequestGroup } from '../gather/billing.ts';
import { callTotals } from '../gather/call-totals.ts';
import { ingestGaps } from '../gather/ingest-gaps.ts';
import { setting } from '../setup/settings.ts';
import { count, maxBy, sum, unique } from '../support/collections.ts';
import { counted, DAY_MS, date, iso, list } from '../support/format.ts';
import { asCount } from '../support/json.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

/** From this share of the client's retention, a gap between ingests is close to losing history. */
const RISKY_GAP = 0.75;
const NEAR_MISS_TOLD_DAYS = 7;
const LOSS_WORDING: Partial<Record<string, string>> = {
  damaged: 'Damaged line; its whole records were kept',
  'too-long': 'Line above 128 MiB, skipped',
  'too-deep': 'Line nested too deeply or with too many values, skipped',
  unfinished: 'Unfinished last line, left for the next run',
  'broken link': 'Broken link',
  unparsed: 'Usage counters and MCP servers could not be read',
};

const gathers = { callTotals, ingestGaps };

/** The longest gap between ingests that is still worth telling. One that lost history is told for as long as that matters. */
function gapIn(gaps: Gathered<typeof gathers>['ingestGaps'], retentionDays: number, scannedAt: number) {
  const told = gaps
    .map(({ startedAt, endedAt }) => ({ endedAt, days: Math.floor((endedAt - startedAt) / DAY_MS) }))
    .filter(
      ({ endedAt, days }) => scannedAt - endedAt < (days >= retentionDays ? RECENT_DAYS : NEAR_MISS_TOLD_DAYS) * DAY_MS,
    )
    .filter(({ days }) => days >= retentionDays * RISKY_GAP);
  const longest = maxBy(told, ({ days }) => days);
  return longest ? { days: longest.days, endedAt: iso(longest.endedAt) } : null;
}

function run(gathered: Gathered<typeof gathers>, context: Evidence) {
  const { history, scan, installations, losses } = context;
  const { sessions, runs } = history.shown;
  const requests = history.shown.requests.filter(({ side }) => !side);
  const total = (key: keyof Omit<RequestGroup, 'model'>): number => sum(requests, (group) => group[key]);
  const retentionDays = Math.min(
    ...installations.map(
      ({ everywhere }) => asCount(setting(everywhere.settings, 'cleanupPeriodDays')) ?? DEFAULT_RETENTION_DAYS,
    ),
  );
  const configDirs = installations.map(({ configDir }) => configDir);
  const { since, until, project } = history.filter;
  return {
    coverage: {
      sessions: sessions.length,
      subagents: runs.length,
      toolCalls: sum(gathered.callTotals, ({ calls }) => calls),
      requests: total('requests'),
      damagedLines: count(losses, ({ kind }) => kind !== 'unfinished'),
      from: iso(history.period?.from),
      to: iso(history.period?.to),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
      filter: { since: iso(since), until: iso(until), project },
      configDirs,
      otherConfigDirs: unique(history.shown.transcripts.flatMap((one) => one.configDirs)).filter(
        (dir) => !configDirs.includes(dir),
      ),
      filesOnDisk: scan.files.size,
      subagentsWithoutTranscript: count(runs, ({ resultOnly }) => resultOnly),
      sessionsFromTable: count(sessions, ({ loadout }) => loadout.schemas === 'table'),
      sessionsWithoutSchemas: count(sessions, ({ loadout }) => loadout.schemas === null),
      unfinishedRequests: total('unfinished'),
      requestsFromFormat1: total('unsized'),
      unpricedRequests: sum(requests, (group) => (listPrice([group]) === null ? group.requests : 0)),
      pricesAsOf: PRICES_AS_OF,
      drift: driftIn(history.sessions.filter(context.isOrdinary)),
      scanIncomplete: isScanIncomplete(context),
      retentionDays,
      ingestGap: gapIn(gathered.ingestGaps, retentionDays, scan.at),
    },
    usage: {
      input: total('input'),
      output: total('output'),
      cacheRead: total('cacheRead'),
      cacheWrite: total('cacheWrite'),
      outputIsLowerBound: total('unfinished') > 0,
    },
    losses: [
      ...scan.unreadable.map(({ path, reason }) => ({ file: path, line: null, kind: reason })),
      ...installations
        .filter(({ lastCounted }) => lastCounted === null)
        .map(({ stateFile }) => ({ file: stateFile, line: null, kind: 'unparsed' })),
      ...losses.map(({ file, line, kind }) => ({ file, line, kind, gone: !scan.files.has(file) })),
    ],
  };
}

type Data = DataOf<typeof run>;

export const KEEP_HISTORY = {
  hook: (command: string): string =>
    JSON.stringify({
      hooks: { SessionEnd: [{ hooks: [{ type: 'command', command: `${command} ingest`, timeout: 60 }] }] },
    }),
  cron: (command: string): string => `0 12 * * * ${command} ingest`,
};

function findings({ coverage: { drift, scanIncomplete, retentionDays, ingestGap } }: Data): Finding[] {
  const fault = { unit: 'faults', fault: 'history-at-risk', value: 1 } as const;
  const candidates: (Finding | false)[] = [
    drift !== null && {
      ...fault,
      title: 'The transcript format has changed',
      evidence: `the newest sessions have no ${drift === 'no-schemas' ? 'tool schemas' : 'startup records'} that this version can read`,
      impact: 'advice withheld',
      advice: 'Update cc-tool-audit. Counts of calls and tokens are not affected.',
    },
    scanIncomplete && {
      ...fault,
      title: 'Part of the history could not be read',
      evidence: 'a use of something may be in it',
      impact: 'advice withheld',
      advice: 'Mend or remove the files and links that Coverage lists, then run again.',
    },
    ingestGap !== null && {
      ...fault,
      title: ingestGap.days >= retentionDays ? 'History may have been lost' : 'History is close to being lost',
      evidence: `nothing was ingested in the ${counted(ingestGap.days, 'day')} before ${date(ingestGap.endedAt)}, and the client deletes transcripts after ${retentionDays}`,
      impact: 'ingest more often',
      advice: 'Have a SessionEnd hook or a daily cron entry store what is new.',
      anchor: 'keep-history',
    },
  ];
  return candidates.filter((finding) => finding !== false);
}

export const coverage: Audit<Data> = {
  id: 'coverage',
  question: 'What was read, and what could not be?',
  gathers,
  run,
  answer({ coverage: { sessions, subagents, toolCalls, requests, subagentsWithoutTranscript: lost }, losses }) {
    const read = list([
      counted(sessions, 'session'),
      counted(subagents, 'subagent run'),
      counted(toolCalls, 'tool call'),
      counted(requests, 'request'),
    ]);
    return `${read} were read; ${losses.length === 0 ? 'no line was unreadable' : `${counted(losses.length, 'line or file', 'lines or files')} in all stored history could not be, in whole or in part`}.${lost > 0 ? ` ${counted(lost, 'of the runs has', 'of the runs have')} no transcript.` : ''}`;
  },
  findings,
  tables: {
    losses: table({
      caption: 'What could not be read',
      empty: 'Every line of every file was read.',
      rows: (data: Data) =>
        data.losses.map((loss) => ({
          ...loss,
          problem: LOSS_WORDING[loss.kind] ?? `Could not be read (${loss.kind})`,
        })),
      columns: { file: ['File', 'path'], line: ['Line', 'number'], problem: ['Problem', 'prose'] },
    }),
  },
};
