import type { Evidence } from '../evidence/evidence.ts';
import { ledger } from '../evidence/ledger.ts';
import { agentTypeOf } from '../evidence/runs.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { type Start, typicalStart } from '../evidence/typical-start.ts';
import { firstRequestOf, type OwnedPart } from '../plan/first-request.ts';
import { followUps } from '../plan/follow-up.ts';
import { groupOf, PART_GROUPS } from '../plan/part-groups.ts';
import { makePlan } from '../plan/plan.ts';
import { predictSaving } from '../plan/predict.ts';
import { decisionsOf, reachIndex } from '../plan/reach.ts';
import { projectStart } from '../plan/starts.ts';
import { compareText, count, median, ranked, sum } from '../support/collections.ts';
import { about, iso, percent } from '../support/format.ts';
import { NOT_YET_SEEN } from './applied-changes.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';
import { idlePluginFinding, idlePlugins, outOfReach } from './startup/left-alone.ts';
import { heaviest, PART_COLUMNS } from './startup/parts.ts';
import { deferrableTokens, toolSearchFinding, toolSearchOff } from './startup/tool-search.ts';
import { appliedIndex, unseenIn } from './startup/unseen.ts';

/** The project that leads the report has the most of these last sessions, among those that the plan helps. */
const RECENT_SESSIONS = 50;

const gathers = { plan: makePlan, followUps, ledger };

function run({ plan, followUps: followed, ledger: books }: Gathered<typeof gathers>, evidence: Evidence) {
  const { sessions, runs } = evidence.history.shown;
  const applied = appliedIndex(followed);
  const held = outOfReach(plan.held);
  const awaiting = reachIndex(
    evidence,
    plan.waiting.filter(({ item }) => item),
  );
  const reaching = reachIndex(
    evidence,
    plan.proposals.filter(({ item }) => item),
  );

  function describe(start: Start, peers: readonly Transcript[]) {
    const { transcript } = start;
    const request = firstRequestOf(evidence, start);
    const decisions = new Set(decisionsOf(reaching(transcript)));
    const unseen = unseenIn(evidence, request, start, applied);
    const shown = new Set([...decisions, ...unseen.decisions]);
    const planned = (all: string[] | undefined): string[] | undefined => {
      const own = all?.filter((decision) => shown.has(decision));
      return own?.length ? own : undefined;
    };
    const saved = predictSaving(request, decisions);
    const awaited = decisionsOf(awaiting(transcript));
    const isHeld = ({ kind, name, removedBy }: OwnedPart): boolean => {
      const item = kind === 'prompt' || kind === 'unexplained' ? undefined : evidence.items.ofPart({ kind, name });
      return !planned(removedBy) && (item?.lineage.some((one) => held.has(one)) ?? false);
    };
    const samples = peers.flatMap(({ startupTokens }) => startupTokens ?? []);
    return {
      tokens: request.tokens,
      isMeasured: start.isMeasured,
      savedChars: saved.chars,
      savedTokens: saved.tokens,
      unseenTokens: unseen.tokens,
      unseenDecisions: unseen.decisions,
      waitingTokens: awaited.length > 0 ? predictSaving(request, [...decisions, ...awaited]).tokens - saved.tokens : 0,
      heldTokens: sum(request.parts.filter(isHeld), ({ tokens }) => tokens),
      samples: samples.length,
      medianTokens: median(samples),
      model: transcript.firstModel.label,
      version: transcript.version,
      measuredAt: iso(transcript.startedAt),
      schemas: transcript.loadout.schemas,
      deferrableTokens: deferrableTokens(request),
      listingBudget: request.listingBudget,
      parts: request.parts.map((part) => ({
        ...part,
        removedBy: planned(part.removedBy),
        trimmedBy: planned(part.trimmedBy),
      })),
    };
  }

  const recently = sessions.at(-RECENT_SESSIONS)?.startedAt ?? 0;
  const projects = [...Map.groupBy(sessions, ({ project }) => project ?? '(unknown)')].flatMap(([project, own]) => {
    const start = projectStart(evidence, own);
    const recent = count(own, ({ startedAt }) => startedAt >= recently);
    return start ? { recent, lastAt: own.at(-1)?.startedAt ?? 0, row: { project, ...describe(start, own) } } : [];
  });
  projects.sort(
    (a, b) =>
      Number(b.row.savedTokens + b.row.unseenTokens > 0) - Number(a.row.savedTokens + a.row.unseenTokens > 0) ||
      b.recent - a.recent ||
      b.lastAt - a.lastAt ||
      compareText(a.row.project, b.row.project),
  );
  const lead = projects[0]?.row;
  return {
    startup: projects.map(({ row }) => row),
    idlePlugins: lead ? idlePlugins(evidence, books, held.values(), lead) : [],
    toolSearchOff: toolSearchOff(
      evidence,
      books,
      projects.map(({ row }) => row),
      followed,
    ),
    subagentStartup: ranked(
      Map.groupBy(runs, agentTypeOf),
      ([, own]) => own.length,
      ([type]) => type,
    ).flatMap(([agentType, own]) => {
      const start = typicalStart(own);
      return start ? { agentType, ...describe(start, own) } : [];
    }),
  };
}

export type Data = DataOf<typeof run>;

type Request = Data['startup'][number];

/** With `isPast`, the report ends before today, and later sessions may well have seen the change. */
export function unseenSentence({ tokens, unseenTokens }: Request, isPast: boolean): string {
  const predicted = about(tokens - unseenTokens);
  return isPast
    ? `With today’s settings it would start at about ${predicted}.`
    : `${NOT_YET_SEEN}: the next should start at about ${predicted}.`;
}

export function startupAnswer(request: Request | undefined, project: string): string {
  if (!request)
    return `No session ${project} made a fresh first request in this period, so there is nothing to measure.`;
  const opening = `A session ${project} ${request.unseenTokens > 0 ? 'started' : 'starts'} at ${about(request.tokens)} tokens`;
  const groups = [...Map.groupBy(request.parts, groupOf)].map(([group, parts]) => ({
    group,
    tokens: sum(parts, ({ tokens }) => tokens),
  }));
  const [largest] = ranked(
    groups,
    ({ tokens }) => tokens,
    ({ group }) => group,
  );
  if (!largest || request.tokens === 0) return `${opening}.`;
  const share = percent(largest.tokens / request.tokens);
  return largest.group === 'unexplained'
    ? `${opening}; the transcript does not say what ${share} of them are.`
    : `${opening}; the largest part, about ${share}, is ${PART_GROUPS[largest.group].replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}.`;
}

/** Where nothing that could be cut is recorded, the saving is unknown, not 0. */
export function withKnownSaving<Row extends Pick<Request, 'parts' | 'savedTokens'>>(row: Row) {
  return { ...row, savedTokens: row.parts.some(({ owner }) => owner) ? row.savedTokens : null };
}

export const startup: Audit<Data> = {
  id: 'startup',
  question: 'How large is the startup context in each project?',
  gathers,
  run,
  answer: ({ startup: [lead] }, nameOf) => startupAnswer(lead, lead ? `in ${nameOf(lead.project)}` : 'at all'),
  findings: ({ startup: [lead], idlePlugins: plugins, toolSearchOff: off }, nameOf) => [
    ...plugins.map((plugin) => idlePluginFinding(plugin, nameOf(lead?.project ?? ''))),
    ...(off ? [toolSearchFinding(off, nameOf)] : []),
  ],
  tables: {
    startup: table({
      caption: 'First request per project',
      empty: 'No fresh first request in this period.',
      rows: (data: Data) => data.startup.map(withKnownSaving),
      columns: {
        project: ['Project', 'project'],
        tokens: ['Recent, tokens', 'number'],
        medianTokens: ['Median', 'number'],
        samples: ['Sessions', 'number'],
        savedTokens: ['Plan saves', 'number'],
        model: ['Model', 'text'],
        version: ['Client', 'text'],
      },
    }),
    startupParts: table({
      caption: 'Parts of the first request, heaviest first',
      empty: 'No fresh first request in this period.',
      rows: (data: Data) =>
        data.startup.flatMap((request) => heaviest(request).map((part) => ({ project: request.project, ...part }))),
      columns: { project: ['Project', 'project'], ...PART_COLUMNS },
    }),
  },
};
