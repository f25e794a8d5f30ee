import { workOf } from '../catalog/tools.ts';
import { tokensOf } from '../evidence/cost.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { ItemKind } from '../evidence/items.ts';
import { isMain, ledger } from '../evidence/ledger.ts';
import type { Run } from '../evidence/runs.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { callTotals } from '../gather/call-totals.ts';
import { transcriptFiles } from '../gather/transcript-files.ts';
import { peakOf } from '../ledger/conversation.ts';
import { isShown } from '../ledger/priced-request.ts';
import { compareText, count, median, ranked, ratio, sum, sumKnown } from '../support/collections.ts';
import { about, counted, iso, number, percent } from '../support/format.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

export type SessionClass = 'coding' | 'shell only' | 'research' | 'wide' | 'orchestration' | 'no tools';

const WIDE_TOOLS = 9;
const ORCHESTRATION = { spawns: 3, share: 0.25, anyShare: 0.5 };
/** Short runs become a finding from this many, if they are also this share of all runs. */
const SHORT_RUNS = { calls: 2, runs: 10, share: 0.25 };

function classOf(tools: { name: string; calls: number }[]): SessionClass {
  const callsOf = (work: string): number => sum(tools, ({ name, calls }) => (workOf(name) === work ? calls : 0));
  const calls = sum(tools, (tool) => tool.calls);
  const delegated = callsOf('delegate');
  if (calls === 0) return 'no tools';
  if (callsOf('shell') === calls) return 'shell only';
  if (delegated >= calls * (delegated >= ORCHESTRATION.spawns ? ORCHESTRATION.share : ORCHESTRATION.anyShare))
    return 'orchestration';
  if (tools.length >= WIDE_TOOLS) return 'wide';
  return callsOf('edit') > 0 ? 'coding' : 'research';
}

/** A session's runs, each followed by those that it spawned. */
function treeOf(
  runs: readonly Run[],
): { agentType: string; model: string; cause: string; calls: number | null; depth: number }[] {
  const ids = new Set(runs.map(({ transcript }) => transcript.id));
  const children = Map.groupBy(runs, ({ transcript: { id, spawn } }) => {
    const parent = spawn?.transcriptId;
    return parent !== undefined && parent !== id && ids.has(parent) ? parent : null;
  });
  const branch = (parent: number | null, depth: number): ReturnType<typeof treeOf> =>
    (children.get(parent) ?? []).flatMap(({ type, transcript, cause, calls }) => [
      { agentType: type, model: transcript.model.label, cause, calls, depth },
      ...branch(transcript.id, depth + 1),
    ]);
  return branch(null, 1);
}

const gathers = { callTotals, ledger, transcriptFiles };

function run(gathered: Gathered<typeof gathers>, { history, items, runs: allRuns }: Evidence) {
  const callsOf = Map.groupBy(gathered.callTotals, ({ transcriptId }) => transcriptId);
  const runs = allRuns.filter(({ transcript }) => transcript.shown);
  const runsBySession = Map.groupBy(runs, ({ transcript }) => transcript.session);

  function describe(session: Transcript) {
    const byTool = (callsOf.get(session.id) ?? []).map(({ tool, calls }) => ({ name: tool, calls }));
    const own = runsBySession.get(session.session) ?? [];
    const requests = session.shownRequests.concat(...own.map(({ transcript }) => transcript.shownRequests));
    const accounts = gathered.ledger.bySession.get(session.session) ?? [];
    const main = accounts.find(isMain);
    return {
      session: session.session,
      startedAt: iso(session.startedAt),
      project: session.project,
      class: classOf(byTool),
      model: session.model.label,
      version: session.version,
      calls: sum(byTool, ({ calls }) => calls),
      subagents: own.length,
      startupTokens: session.startupTokens,
      tokens: sum(requests, tokensOf),
      usd: sumKnown(accounts, ({ shownUsd }) => shownUsd),
      peakTokens: main ? peakOf(main.conversation, isShown) : null,
      ...gathered.transcriptFiles.holding(session.id),
      tools: ranked(
        byTool,
        ({ calls }) => calls,
        ({ name }) => name,
      ),
      tree: treeOf(own),
    };
  }

  function loadedAgainstUsed(
    session: Transcript,
    kind: ItemKind & ('tool' | 'skill' | 'agent'),
  ): [loaded: number | null, used: number | null] {
    const loaded = session.loadout.parts.filter((part) => part.kind === kind);
    if (loaded.length === 0) return [null, null];
    return [
      loaded.length,
      count(loaded, (part) => items.ofPart(part)?.uses.some(({ transcript }) => transcript === session)),
    ];
  }

  const described = history.shown.sessions.map((session) => ({ session, row: describe(session) })).reverse();
  const classes = ranked(
    Map.groupBy(described, ({ row }) => row.class),
    ([, group]) => group.length,
    ([name]) => name,
  ).map(([name, group]) => {
    // The representative makes the median number of calls, among those that record what they loaded if any do.
    const telling = group.filter(({ session }) => session.loadout.kinds.has('skill'));
    const pool = (telling.length > 0 ? telling : group).toSorted((a, b) => a.row.calls - b.row.calls);
    const { session, row } = pool[pool.length >> 1] as (typeof pool)[number];
    const [toolsLoaded, toolsUsed] = loadedAgainstUsed(session, 'tool');
    const [skillsLoaded, skillsUsed] = loadedAgainstUsed(session, 'skill');
    const [agentsLoaded, agentsUsed] = loadedAgainstUsed(session, 'agent');
    return {
      class: name,
      sessions: group.length,
      session: row.session,
      calls: row.calls,
      startupTokens: row.startupTokens,
      toolsLoaded,
      toolsUsed,
      skillsLoaded,
      skillsUsed,
      agentsLoaded,
      agentsUsed,
    };
  });
  const short = runs.filter(({ calls }) => calls !== null && calls > 0 && calls <= SHORT_RUNS.calls);
  return {
    sessions: ranked(
      described.map(({ row }) => row),
      ({ usd }) => usd,
      ({ session }) => session,
    ),
    sessionClasses: classes,
    delegation: {
      sessions: count(described, ({ row }) => row.subagents > 0 || row.tools.some(({ name }) => name === 'Agent')),
      runs: runs.length,
      /** The calls of the others are unknown. */
      recordedRuns: count(runs, ({ calls }) => calls !== null),
      shortRuns: short.length,
      shortRunStartupTokens: sum(short, ({ transcript }) => transcript.startupTokens),
      shortRunMedianTokens: median(short.flatMap(({ transcript }) => transcript.startupTokens ?? [])),
    },
  };
}

type Data = DataOf<typeof run>;
const NO_SESSIONS = 'There is no session in this period.';

function findings({ delegation: { recordedRuns, shortRuns, shortRunStartupTokens } }: Data): Finding[] {
  if (shortRuns < SHORT_RUNS.runs || shortRuns < recordedRuns * SHORT_RUNS.share) return [];
  return [
    {
      title: 'Many subagents start for one or two calls',
      evidence: `${number(shortRuns)} of ${counted(recordedRuns, 'recorded run')}, which took ${about(shortRunStartupTokens)} tokens just to start`,
      unit: 'times',
      value: shortRuns,
      impact: counted(shortRuns, 'run'),
      advice: 'Ask in CLAUDE.md that a lookup of one or two calls is done in place, not delegated.',
    },
  ];
}

export const sessions: Audit<Data> = {
  id: 'sessions',
  question: 'What does a typical session load and use?',
  gathers,
  run,
  answer({ sessions: all, sessionClasses: [commonest], delegation }) {
    if (!commonest) return NO_SESSIONS;
    return `The commonest kind of session is “${commonest.class}” (${number(commonest.sessions)} of ${number(all.length)}), and ${percent(ratio(delegation.sessions, all.length) ?? 0)} of all sessions delegate.`;
  },
  findings,
  tables: {
    sessionClasses: table({
      caption: 'A representative session of each kind',
      empty: NO_SESSIONS,
      rows: (data: Data) => data.sessionClasses,
      columns: {
        class: ['Kind', 'text'],
        sessions: ['Sessions', 'number'],
        calls: ['Calls', 'number'],
        startupTokens: ['Startup tokens', 'number'],
        toolsLoaded: ['Tools loaded', 'number'],
        toolsUsed: ['Tools used', 'number'],
        skillsLoaded: ['Skills listed', 'number'],
        skillsUsed: ['Skills used', 'number'],
        agentsLoaded: ['Agents listed', 'number'],
        agentsUsed: ['Agents used', 'number'],
      },
    }),
    sessions: table({
      caption: 'Sessions, newest first',
      empty: NO_SESSIONS,
      rows: (data: Data) => data.sessions.toSorted((a, b) => compareText(b.startedAt ?? '', a.startedAt ?? '')),
      columns: {
        session: ['Session', 'text'],
        startedAt: ['Started', 'time'],
        project: ['Project', 'project'],
        class: ['Kind', 'text'],
        model: ['Model', 'text'],
        calls: ['Calls', 'number'],
        subagents: ['Subagents', 'number'],
        peakTokens: ['Peak tokens', 'number'],
        usd: ['List price', 'usd'],
      },
    }),
  },
};
