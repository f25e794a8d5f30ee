import { presentName } from '../catalog/tools.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { History } from '../evidence/history.ts';
import { type CallTotal, callTotals } from '../gather/call-totals.ts';
import { hookRuns, type ObservedHook as Observed } from '../gather/hook-runs.ts';
import type { Hook } from '../setup/hooks.ts';
import { allProfiles } from '../setup/inventory.ts';
import { count, groupBy, percentiles, ranked, sum, unique } from '../support/collections.ts';
import { counted, DAY_MS, duration, iso, list, number } from '../support/format.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const MIN_RUNS = 3;
const SLOW = { p50Ms: 1000, blockingMs: 60_000 };
const RECENT_DAYS = 14;

/**
 * A hook that succeeds silently leaves no record, so failures alone do not show that it always fails.
 * This counts the calls, or else the sessions, that should have set it off while it was failing.
 */
function chances(history: History, calls: readonly CallTotal[], { event, subjects, transcriptIds }: Observed): number {
  const seenIn = transcriptIds.flatMap((id) => history.byId.get(id) ?? []);
  const projects = new Set(seenIn.map(({ project }) => project));
  const since = seenIn.reduce((first, { startedAt }) => Math.min(first, startedAt), Number.POSITIVE_INFINITY);
  const peers = history.shown.transcripts.filter(
    ({ project, startedAt }) => projects.has(project) && startedAt >= since,
  );
  if (!event.includes('ToolUse')) return count(peers, ({ kind }) => kind === 'session');
  const tools = new Set(subjects.map(presentName));
  const ids = new Set(peers.map(({ id }) => id));
  return sum(calls, (total) =>
    tools.has(total.tool) && ids.has(total.transcriptId) ? total.calls - total.failures : 0,
  );
}

/** One hook: what is configured under its command, and what was seen of it. Either may be missing. */
function describe(
  { history, profileOf }: Evidence,
  calls: readonly CallTotal[],
  hooks: Hook[],
  seen: Observed | undefined,
) {
  const [hook] = hooks;
  const [p50Ms = null, p95Ms = null] = percentiles(seen?.durations ?? [], 0.5, 0.95);
  const matcher =
    list(unique(hook ? hooks.flatMap((one) => one.matcher ?? []) : (seen?.subjects ?? [])).sort(), 3) || null;
  const { runs = 0, failed = 0, timeout = 0, blocked = 0 } = seen ?? {};
  const failures = failed + timeout;
  const lastIn = seen && history.byId.get(seen.lastTranscriptId);
  // Where the project's settings cannot be read, recent runs are all there is to go by.
  const mayBeConfigured =
    lastIn !== undefined && profileOf(lastIn).file === null && history.now - lastIn.endedAt < RECENT_DAYS * DAY_MS;
  return {
    event: hook?.event ?? seen?.event ?? 'unknown',
    label: `${hook?.program ?? seen?.program ?? 'unnamed'}${matcher ? ` (${matcher})` : ''}`,
    matcher,
    owner: hook?.owner ?? 'unknown',
    plugin: hook?.plugin ?? null,
    state: seen ? (hook || mayBeConfigured ? 'active' : 'past') : 'unobserved',
    runs,
    failures,
    timeouts: timeout,
    blocked,
    p50Ms,
    p95Ms,
    blockingMs: seen && p50Ms !== null ? seen.blockingMs : null,
    injectedChars: seen?.injectedChars ?? null,
    alwaysFails:
      seen !== undefined &&
      failures >= MIN_RUNS &&
      failures === runs &&
      failures >= 0.9 * chances(history, calls, seen),
    lastRun: iso(seen?.lastAt),
  };
}

const gathers = { hookRuns, callTotals };

function run({ hookRuns: observed, callTotals: calls }: Gathered<typeof gathers>, context: Evidence) {
  const configured = context.installations.flatMap(allProfiles).flatMap((profile) => profile.hooks);
  const isOf = (seen: Observed, hook: Hook): boolean =>
    hook.event === seen.event &&
    seen.commandDigest !== null &&
    [hook.commandDigest, hook.statusDigest].includes(seen.commandDigest);
  const silent = groupBy(
    configured.filter((hook) => !observed.some((seen) => isOf(seen, hook))),
    ({ event, commandDigest }) => `${event} ${commandDigest}`,
  );
  const rows = [
    ...observed.map((seen) =>
      describe(
        context,
        calls,
        configured.filter((hook) => isOf(seen, hook)),
        seen,
      ),
    ),
    ...[...silent.values()].map((hooks) => describe(context, calls, hooks, undefined)),
  ];
  return {
    hooks: ranked(
      rows,
      ({ blockingMs }) => blockingMs,
      ({ event, label }) => `${event} ${label}`,
    ),
  };
}

type Data = DataOf<typeof run>;
const NO_HOOKS = 'No hook is configured, and none left a record.';

function findingsFor({
  event,
  label,
  matcher,
  runs,
  alwaysFails,
  p50Ms,
  blockingMs,
}: Data['hooks'][number]): Finding[] {
  const hook = `${matcher && event.includes('ToolUse') ? matcher : event} hook`;
  if (alwaysFails) {
    const advice =
      'Run its command by hand to see why, then mend or remove it with /hooks. Whatever it is meant to guard or do is not happening.';
    return [
      {
        title: `The ${hook} fails every time`,
        evidence: `${event}: ${label}`,
        unit: 'faults',
        value: runs,
        impact: `${number(runs)} of ${counted(runs, 'run')}`,
        advice,
      },
    ];
  }
  if (runs < MIN_RUNS || (p50Ms ?? 0) < SLOW.p50Ms || blockingMs === null || blockingMs < SLOW.blockingMs) return [];
  const advice =
    'If nothing depends on its result, set "async": true on it. Otherwise narrow its matcher or make it faster.';
  return [
    {
      title: `The ${hook} is slow`,
      evidence: `${label} takes ${duration(p50Ms ?? 0)} a run`,
      unit: 'ms',
      value: blockingMs,
      impact: `${duration(blockingMs)} of waiting`,
      advice,
    },
  ];
}

export const hooks: Audit<Data> = {
  id: 'hooks',
  question: 'What do hooks cost?',
  gathers,
  run,
  answer(data) {
    if (data.hooks.length === 0) return NO_HOOKS;
    const unobserved = count(data.hooks, ({ state }) => state === 'unobserved');
    const total = (key: 'runs' | 'failures' | 'blockingMs'): number => sum(data.hooks, (hook) => hook[key]);
    const recorded = `${counted(total('runs'), 'recorded run')} held work up for ${duration(total('blockingMs'))}, and ${number(total('failures'))} failed`;
    const silent = `${counted(unobserved, 'configured hook')} left no record, which does not make ${unobserved === 1 ? 'it' : 'them'} free`;
    return `${[total('runs') > 0 && recorded, unobserved > 0 && silent].filter(Boolean).join('; ')}.`;
  },
  findings: (data) => data.hooks.filter(({ state }) => state === 'active').flatMap(findingsFor),
  tables: {
    hooks: table({
      caption: 'Hooks',
      empty: NO_HOOKS,
      rows: (data: Data) => data.hooks,
      columns: {
        label: ['Hook', 'text'],
        event: ['Event', 'text'],
        owner: ['Owner', 'owner'],
        state: ['State', 'text'],
        runs: ['Runs', 'number'],
        failures: ['Failed', 'number'],
        timeouts: ['Timed out', 'number'],
        p50Ms: ['p50', 'duration'],
        p95Ms: ['p95', 'duration'],
        blockingMs: ['Blocking', 'duration'],
        injectedChars: ['Chars added', 'number'],
      },
    }),
  },
};
