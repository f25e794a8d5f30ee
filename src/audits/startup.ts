import { DEFERRED_BY_TOOL_SEARCH, isMcpTool } from '../catalog/tools.ts';
import { startupTokenPrice } from '../evidence/cost.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { configFaults } from '../evidence/faults.ts';
import { agentTypeOf } from '../evidence/runs.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { type Start, typicalStart } from '../evidence/typical-start.ts';
import { decisionOf } from '../plan/action.ts';
import { type FirstRequest, firstRequestOf } from '../plan/first-request.ts';
import { type FollowUp, followUps } from '../plan/follow-up.ts';
import { groupOf, PART_GROUPS } from '../plan/part-groups.ts';
import { makePlan } from '../plan/plan.ts';
import { predictSaving } from '../plan/predict.ts';
import { decisionsOf, reachIndex } from '../plan/reach.ts';
import { removalOf } from '../plan/removal/cuts.ts';
import { projectStart } from '../plan/starts.ts';
import { compareText, count, groupBy, median, ranked, sum, sumKnown, unique } from '../support/collections.ts';
import { about, baseName, iso, percent } from '../support/format.ts';
import { projectsInWords, tokenImpact } from './advice-wording.ts';
import { NOT_YET_SEEN } from './applied-changes.ts';
import { type Audit, type DataOf, type Gathered, type Table, table } from './audit.ts';

/** The project that leads the report has the most of these last sessions, among those that the plan helps. */
const RECENT_SESSIONS = 50;
const STOPS_TOOL_SEARCH = ['tool-search-auto', 'denies-tool-search'];

/** With tool search off, what it would have deferred. Null while it is on, or where the transcripts cannot tell. */
function deferrableTokens({ transcript, parts }: FirstRequest): number | null {
  const tools = parts.filter(({ kind }) => kind === 'tool');
  if (transcript.loadout.schemas !== 'recorded' || tools.some(({ name }) => name === 'ToolSearch')) return null;
  return sum(tools, ({ name, tokens }) => (isMcpTool(name) || DEFERRED_BY_TOOL_SEARCH.has(name) ? tokens : 0));
}

/**
 * What has been switched off since a request was made, and what that takes off it. What was applied before it, and is
 * in it still, has had no effect.
 */
function unseenIn({ items, profileOf }: Evidence, request: FirstRequest, { parts }: Start, applied: AppliedIndex) {
  const { transcript } = request;
  const profile = profileOf(transcript);
  const off = unique(parts.flatMap((part) => items.ofPart(part)?.lineage ?? []))
    .filter((item) => isSwitchedOff(item, profile))
    .map((item) => {
      const decision = decisionOf(removalOf(item));
      return { item, decision, record: applied.get(`${decision} ${profile.file}`) ?? applied.get(`${decision} null`) };
    })
    .filter(({ record }) => !record || record.appliedAt >= transcript.startedAt);
  // Without it the deferred schemas are sent in full, and their sizes are not known.
  if (off.some(({ item }) => item.name === 'ToolSearch')) return { decisions: [], tokens: 0 };
  const decisions = off.map(({ decision }) => decision);
  // A tool that is off is left out of the table for an older client, so only its action knows its size.
  const assumed = transcript.loadout.schemas === 'table' ? off.filter(({ item }) => item.kind === 'tool') : [];
  const tokens =
    off.length === 0
      ? 0
      : predictSaving(request, decisions).tokens + sum(assumed, ({ record }) => record?.action.savedTokens ?? 0);
  return { decisions, tokens: Math.max(0, Math.min(request.tokens, tokens)) };
}

/** What it costs that tool search is off. Where a setting is to blame, that is told as its fault instead. */
function toolSearchOff(evidence: Evidence, rows: { project: string; deferrableTokens: number | null }[]) {
  const off = rows.filter((row) => row.deferrableTokens);
  const faults = [...configFaults(evidence).values()].flat();
  if (!off[0] || faults.some(({ reason, intended }) => STOPS_TOOL_SEARCH.includes(reason) && !intended)) return null;
  const lacking = groupBy(
    evidence.history.shown.sessions.filter(({ loadout }) => !loadout.parts.some(({ name }) => name === 'ToolSearch')),
    ({ project }) => project ?? '(unknown)',
  );
  const usd = sumKnown(off, ({ project, deferrableTokens: tokens }) => {
    const price = startupTokenPrice(lacking.get(project) ?? []);
    return price === null ? null : price * (tokens ?? 0);
  });
  return { projects: off.map(({ project }) => project), tokens: off[0].deferrableTokens ?? 0, usd };
}

type AppliedIndex = ReadonlyMap<string, FollowUp>;

const gathers = { plan: makePlan, followUps };

function run({ plan, followUps: followed }: Gathered<typeof gathers>, evidence: Evidence) {
  const { sessions, runs } = evidence.history.shown;
  const applied: AppliedIndex = new Map(
    followed.map((one) => [`${decisionOf(one.action)} ${one.action.project && one.action.file}`, one]),
  );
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
    const samples = peers.flatMap(({ startupTokens }) => startupTokens ?? []);
    return {
      tokens: request.tokens,
      isMeasured: start.isMeasured,
      savedChars: saved.chars,
      savedTokens: saved.tokens,
      unseenTokens: unseen.tokens,
      unseenDecisions: unseen.decisions,
      waitingTokens: awaited.length > 0 ? predictSaving(request, [...decisions, ...awaited]).tokens - saved.tokens : 0,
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
  const projects = [...groupBy(sessions, ({ project }) => project ?? '(unknown)')].flatMap(([project, own]) => {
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
  return {
    startup: projects.map(({ row }) => row),
    toolSearchOff: toolSearchOff(
      evidence,
      projects.map(({ row }) => row),
    ),
    subagentStartup: ranked(
      groupBy(runs, agentTypeOf),
      ([, own]) => own.length,
      ([type]) => type,
    ).flatMap(([agentType, own]) => {
      const start = typicalStart(own);
      return start ? { agentType, ...describe(start, own) } : [];
    }),
  };
}

export type Data = DataOf<typeof run>;

export function heaviest({ parts }: Pick<FirstRequest, 'parts'>): FirstRequest['parts'] {
  return ranked(
    parts,
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
}

export const PART_COLUMNS = {
  name: ['Part', 'path'],
  tokens: ['Tokens, est.', 'number'],
  kind: ['Kind', 'text'],
  owner: ['Owner', 'owner'],
  chars: ['Chars', 'number'],
  source: ['From', 'text'],
} satisfies Table<Data>['columns'];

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
  const groups = [...groupBy(request.parts, groupOf)].map(([group, parts]) => ({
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

export const startup: Audit<Data> = {
  id: 'startup',
  question: 'How large is the startup context in each project?',
  gathers,
  run,
  answer: ({ startup: [lead] }) => startupAnswer(lead, lead ? `in ${baseName(lead.project)}` : 'at all'),
  findings: ({ toolSearchOff: off }) =>
    off
      ? [
          {
            title: 'Tool search is off',
            evidence: `every schema is sent in full in ${projectsInWords(off.projects)}, where most could be sent as a name`,
            unit: 'tokens',
            value: off.tokens,
            savedUsd: off.usd,
            impact: tokenImpact(off.tokens),
            advice:
              'ENABLE_TOOL_SEARCH=false, switching betas off and a custom ANTHROPIC_BASE_URL each turn it off. If that is not what you meant, and your gateway passes tool references through, set "ENABLE_TOOL_SEARCH": "true" under env in your settings. That saving overlaps with switching the same tools off.',
          },
        ]
      : [],
  tables: {
    startup: table({
      caption: 'First request per project',
      empty: 'No fresh first request in this period.',
      rows: (data: Data) => data.startup,
      columns: {
        project: ['Project', 'project'],
        tokens: ['Typical, tokens', 'number'],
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
