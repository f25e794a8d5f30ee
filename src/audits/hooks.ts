import type { Evidence } from '../evidence/evidence.ts';
import { isFiltered } from '../evidence/history.ts';
import { callTotals } from '../gather/call-totals.ts';
import { type HookInProject, hookProjects } from '../gather/hook-projects.ts';
import { hookRuns, type ObservedHook } from '../gather/hook-runs.ts';
import { laterPrompts } from '../gather/later-prompts.ts';
import type { Hook } from '../setup/hooks.ts';
import { allProfiles } from '../setup/inventory.ts';
import { compareText, count, percentiles, ranked, sum, sumKnown, unique } from '../support/collections.ts';
import { counted, DAY_MS, duration, iso, list, number } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';
import { type Failing, failureJudge } from './hook-failures.ts';
import { hookFindings } from './hook-findings.ts';

const RECENT_DAYS = 14;
/** A call that is cancelled or refused may set no hook off, so "always" allows for a few. */
const ALWAYS = 0.9;

interface Seen {
  observed: ObservedHook;
  projects: HookInProject[];
  failing: Failing | null;
}

/** Where it fails most, or else where it takes longest. */
function worstFirst(a: HookInProject, b: HookInProject): number {
  return b.failures - a.failures || b.ms - a.ms || compareText(a.project ?? '', b.project ?? '');
}

/** One hook: what is configured under its command, and what was seen of it. Either may be missing. */
function describe({ history, profileOf }: Evidence, hooks: Hook[], seen?: Seen) {
  const { observed, failing = null } = seen ?? {};
  const projects = (failing?.projects ?? seen?.projects ?? []).toSorted(worstFirst);
  const example =
    projects.find(({ gone, failures }) => !gone && failures >= Math.sign(projects[0]?.failures ?? 0)) ?? projects[0];
  const exampleIn = example && history.byId.get(example.transcriptId);
  // Projects may each set the same command, in a file of their own.
  const hook = (exampleIn && hooks.find((one) => profileOf(exampleIn).hooks.includes(one))) ?? hooks[0];
  const [p50Ms = null, p95Ms = null] = percentiles(observed?.durations ?? [], 0.5, 0.95);
  const matcher =
    list(unique(hook ? hooks.flatMap((one) => one.matcher ?? []) : (observed?.subjects ?? [])).sort(), 3) || null;
  const { runs = 0, failed = 0, timeout = 0, blocked = 0 } = observed ?? {};
  const lastIn = observed && history.byId.get(observed.lastTranscriptId);
  // Where the project's settings cannot be read, recent runs are all there is to go by.
  const mayBeConfigured =
    lastIn !== undefined && profileOf(lastIn).file === null && history.now - lastIn.endedAt < RECENT_DAYS * DAY_MS;
  return {
    event: hook?.event ?? observed?.event ?? 'unknown',
    label: `${hook?.program ?? observed?.program ?? 'unnamed'}${matcher ? ` (${matcher})` : ''}`,
    matcher,
    isConditional: hooks.some((one) => one.isConditional),
    owner: hook?.owner ?? 'unknown',
    plugin: hook?.plugin ?? null,
    state: observed ? (hook || mayBeConfigured ? 'active' : 'past') : 'unobserved',
    runs,
    failures: failed + timeout,
    timeouts: timeout,
    blocked,
    p50Ms,
    p95Ms,
    blockingMs: observed && p50Ms !== null ? observed.blockingMs : null,
    injectedChars: observed?.injectedChars ?? null,
    failing: failing && { failures: failing.failures, chances: failing.chances },
    alwaysFails:
      failing !== null &&
      failing.failures === sum(failing.projects, (project) => project.runs) &&
      failing.failures >= ALWAYS * failing.chances,
    lastRun: iso(observed?.lastAt),
    settingsFile: hook?.file ?? null,
    projects: projects.map(({ project }) => project ?? '(unknown)'),
    // These are the example's.
    project: example?.project ?? null,
    exitCode: example?.exitCode ?? null,
    file: example?.file ?? null,
    line: example?.line ?? null,
    gone: example?.gone ?? false,
  };
}

export type HookRow = ReturnType<typeof describe>;

const gathers = { hookRuns, hookProjects, callTotals, laterPrompts };
const keyOf = ({ event, commandDigest }: Pick<Hook, 'event' | 'commandDigest'>): string => `${event} ${commandDigest}`;

function run(gathered: Gathered<typeof gathers>, evidence: Evidence) {
  const { history, installations, profileOf } = evidence;
  const profiles = isFiltered(history)
    ? unique([...installations.map(({ everywhere }) => everywhere), ...history.shown.transcripts.map(profileOf)])
    : installations.flatMap(allProfiles);
  const configured = unique(profiles.flatMap((profile) => profile.hooks));
  const byCommand = Map.groupBy(configured, keyOf);
  const byStatus = Map.groupBy(configured, ({ event, statusDigest }) => keyOf({ event, commandDigest: statusDigest }));
  const projectsOf = Map.groupBy(gathered.hookProjects, keyOf);
  const judge = failureJudge(history, gathered.callTotals, gathered.laterPrompts);
  const recorded = gathered.hookRuns.map((observed) => {
    const key = keyOf(observed);
    const projects = projectsOf.get(key) ?? [];
    const hooks = observed.commandDigest === null ? [] : [...(byCommand.get(key) ?? []), ...(byStatus.get(key) ?? [])];
    return {
      hooks,
      observed,
      projects,
      failing: judge(
        observed.subjects,
        projects,
        hooks.some(({ isConditional }) => isConditional),
      ),
    };
  });
  const isRecorded = new Set(recorded.flatMap(({ hooks }) => hooks));
  const silent = Map.groupBy(
    configured.filter((hook) => !isRecorded.has(hook)),
    keyOf,
  );
  const rows = [
    ...recorded.map(({ hooks, ...seen }) => describe(evidence, hooks, seen)),
    ...[...silent.values()].map((hooks) => describe(evidence, hooks)),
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
const NO_HOOKS = 'No hook was found in the settings of these sessions, and none left a record.';

export const hooks: Audit<Data> = {
  id: 'hooks',
  question: 'What do hooks cost?',
  gathers,
  run,
  answer(data) {
    if (data.hooks.length === 0) return NO_HOOKS;
    const unobserved = count(data.hooks, ({ state }) => state === 'unobserved');
    const total = (key: 'runs' | 'failures'): number => sum(data.hooks, (hook) => hook[key]);
    const ms = sumKnown(data.hooks, ({ blockingMs }) => blockingMs);
    const isPartial = data.hooks.some(({ runs, blockingMs }) => runs > 0 && blockingMs === null);
    const took =
      ms === null
        ? 'took a time that is not recorded'
        : `held work up for ${isPartial ? 'at least ' : ''}${duration(ms)}`;
    const recorded = `${counted(total('runs'), 'recorded run')} ${took}, and ${number(total('failures'))} failed`;
    const silent = `${counted(unobserved, 'configured hook')} left no record, which does not make ${unobserved === 1 ? 'it' : 'them'} free`;
    return `${[total('runs') > 0 && recorded, unobserved > 0 && silent].filter(Boolean).join('; ')}.`;
  },
  findings: (data, nameOf) => data.hooks.flatMap((hook) => hookFindings(hook, nameOf)),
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
        runs: ['Recorded runs', 'number'],
        failures: ['Failed', 'number'],
        timeouts: ['Timed out', 'number'],
        p50Ms: ['Median', 'duration'],
        p95Ms: ['95% up to', 'duration'],
        blockingMs: ['Blocking', 'duration'],
        injectedChars: ['Chars added', 'number'],
      },
    }),
    hookExamples: table({
      caption: 'Where each is set, and a run to look at',
      empty: NO_HOOKS,
      rows: (data: Data) => data.hooks,
      columns: {
        label: ['Hook', 'text'],
        event: ['Event', 'text'],
        settingsFile: ['Set in', 'path'],
        project: ['Project', 'project'],
        exitCode: ['Exit code', 'number'],
        file: ['Example', 'path'],
        line: ['Line', 'number'],
      },
    }),
  },
};
