import { presentName } from '../catalog/tools.ts';
import { count, groupBy, maxBy, percentiles, ranked, sum, unique } from '../collections.ts';
import { counted, DAY_MS, duration, iso, list, number } from '../format.ts';
import type { History } from '../history/history.ts';
import type { Hook } from '../setup/hooks.ts';
import { allProfiles } from '../setup/inventory.ts';
import type { Schema } from '../store/schema.ts';
import { HOOK_OUTCOMES, type HookOutcome } from '../transcript/facts.ts';
import { type Audit, type Context, type DataOf, type Finding, table } from './audit.ts';

type HookRun = Omit<Schema['hookRuns'], 'id' | 'waitMs'>;

const MIN_RUNS = 3;
const SLOW = { p50Ms: 1000, blockingMs: 60_000 };
const RECENT_DAYS = 14;

/**
 * A hook that succeeds silently leaves no record, so failures alone do not show that it always fails.
 * This counts the calls, or else the sessions, that should have set it off while it was failing.
 */
function chances(history: History, runs: HookRun[]): number {
  const seenIn = runs.flatMap(({ transcriptId }) => history.byId.get(transcriptId) ?? []);
  const projects = new Set(seenIn.map(({ project }) => project));
  const since = seenIn.reduce((first, { startedAt }) => Math.min(first, startedAt), Number.POSITIVE_INFINITY);
  const peers = history.shown.transcripts.filter(
    ({ project, startedAt }) => projects.has(project) && startedAt >= since,
  );
  if (!runs[0]?.event.includes('ToolUse')) return count(peers, ({ kind }) => kind === 'session');
  const tools = new Set(runs.map(({ subject }) => presentName(subject ?? '')));
  return sum(peers, ({ shownCalls }) =>
    sum(shownCalls, ({ tool, calls, failures }) => (tools.has(tool) ? calls - failures : 0)),
  );
}

async function run({ db, history, installations, profileOf }: Context) {
  const allRuns = await db
    .selectFrom('hookRuns')
    .select([
      'transcriptId',
      'at',
      'batch',
      'event',
      'subject',
      'commandDigest',
      'program',
      'outcome',
      'durationMs',
      'injectedChars',
    ])
    .where(history.shownFacts)
    .orderBy('commandDigest')
    .execute();
  // Hooks of one event run in parallel, so only the slowest holds the session up.
  const slowest = new Set(
    [...groupBy(allRuns, ({ batch }) => batch).values()].map((batch) =>
      maxBy(batch, ({ durationMs }) => durationMs ?? 0),
    ),
  );
  const configured = groupBy(
    installations.flatMap(allProfiles).flatMap((profile) => profile.hooks),
    ({ event, commandDigest }) => `${event} ${commandDigest}`,
  );
  const byStatus = new Map(
    [...configured].flatMap(([key, hooks]) =>
      hooks.flatMap(({ event, statusDigest }) => (statusDigest ? [[`${event} ${statusDigest}`, key] as const] : [])),
    ),
  );
  const observed = groupBy(
    allRuns,
    ({ event, commandDigest }) => byStatus.get(`${event} ${commandDigest}`) ?? `${event} ${commandDigest}`,
  );

  function describe(runs: HookRun[], hooks: Hook[]) {
    const [hook] = hooks;
    const ended = (outcome: HookOutcome): number => count(runs, (one) => HOOK_OUTCOMES[one.outcome] === outcome);
    const durations = runs.flatMap(({ durationMs }) => durationMs ?? []);
    const [p50Ms = null, p95Ms = null] = percentiles(durations, 0.5, 0.95);
    const subjects = unique(hook ? hooks.map(({ matcher }) => matcher) : runs.map(({ subject }) => subject)).filter(
      (subject) => subject !== null,
    );
    const matcher = list(subjects.sort(), 3) || null;
    const failures = ended('failed') + ended('timeout');
    const last = maxBy(runs, ({ at }) => at);
    const lastIn = last && history.byId.get(last.transcriptId);
    // Where the project's settings cannot be read, recent runs are all there is to go by.
    const mayBeConfigured =
      lastIn !== undefined && profileOf(lastIn).file === null && history.newest - lastIn.endedAt < RECENT_DAYS * DAY_MS;
    return {
      event: hook?.event ?? last?.event ?? 'unknown',
      label: `${hook?.program ?? last?.program ?? 'unnamed'}${matcher ? ` (${matcher})` : ''}`,
      matcher,
      owner: hook?.owner ?? 'unknown',
      plugin: hook?.plugin ?? null,
      state: runs.length === 0 ? 'unobserved' : hook || mayBeConfigured ? 'active' : 'past',
      runs: runs.length,
      failures,
      timeouts: ended('timeout'),
      blocked: ended('blocked'),
      p50Ms,
      p95Ms,
      blockingMs: durations.length > 0 ? sum(runs, (one) => (slowest.has(one) ? one.durationMs : 0)) : null,
      injectedChars: runs.length > 0 ? sum(runs, ({ injectedChars }) => injectedChars) : null,
      alwaysFails: failures >= MIN_RUNS && failures === runs.length && failures >= 0.9 * chances(history, runs),
      lastRun: iso(last?.at),
    };
  }

  const rows = unique([...observed.keys(), ...configured.keys()])
    .sort()
    .map((key) => describe(observed.get(key) ?? [], configured.get(key) ?? []));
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
