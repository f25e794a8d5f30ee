import { DEFERRED_BY_TOOL_SEARCH, isMcpTool } from '../catalog/tools.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { agentTypeOf } from '../evidence/runs.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { type Start, typicalStart } from '../evidence/typical-start.ts';
import { decisionOf } from '../plan/action.ts';
import { type FirstRequest, firstRequestOf } from '../plan/first-request.ts';
import { groupOf, PART_GROUPS } from '../plan/part-groups.ts';
import { makePlan } from '../plan/plan.ts';
import { predictSaving } from '../plan/predict.ts';
import { decisionsOf, reachIndex } from '../plan/reach.ts';
import { removalOf } from '../plan/removal/cuts.ts';
import { projectStart } from '../plan/starts.ts';
import { compareText, count, groupBy, median, ranked, sum, unique } from '../support/collections.ts';
import { about, baseName, iso, percent } from '../support/format.ts';
import { tokenImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Gathered, type Table, table } from './audit.ts';

/** The project that leads the report has the most of these last sessions, among those that the plan helps. */
const RECENT_SESSIONS = 50;

/** With tool search off, what it would have deferred. Null while it is on, or where the transcripts cannot tell. */
function deferrableTokens({ transcript, parts }: FirstRequest): number | null {
  const tools = parts.filter(({ kind }) => kind === 'tool');
  if (transcript.loadout.schemas !== 'recorded' || tools.some(({ name }) => name === 'ToolSearch')) return null;
  return sum(tools, ({ name, tokens }) => (isMcpTool(name) || DEFERRED_BY_TOOL_SEARCH.has(name) ? tokens : 0));
}

/** What settings that are newer than this request take off it. */
function unseenTokens({ items, profileOf }: Evidence, request: FirstRequest, { parts }: Start): number {
  const profile = profileOf(request.transcript);
  const off = unique(parts.flatMap((part) => items.ofPart(part)?.lineage ?? [])).filter((item) =>
    isSwitchedOff(item, profile),
  );
  return off.length === 0 ? 0 : Math.max(0, predictSaving(request, off.map(removalOf).map(decisionOf)).tokens);
}

const gathers = { plan: makePlan };

function run({ plan }: Gathered<typeof gathers>, evidence: Evidence) {
  const { sessions, runs } = evidence.history.shown;
  const reaching = reachIndex(
    evidence,
    plan.proposals.filter(({ item }) => item),
  );

  function describe(start: Start, peers: readonly Transcript[]) {
    const { transcript } = start;
    const request = firstRequestOf(evidence, start);
    const decisions = new Set(decisionsOf(reaching(transcript)));
    const planned = (all: string[] | undefined): string[] | undefined => {
      const own = all?.filter((decision) => decisions.has(decision));
      return own?.length ? own : undefined;
    };
    const saved = predictSaving(request, decisions);
    const samples = peers.flatMap(({ startupTokens }) => startupTokens ?? []);
    return {
      tokens: request.tokens,
      isMeasured: start.isMeasured,
      savedChars: saved.chars,
      savedTokens: saved.tokens,
      unseenTokens: unseenTokens(evidence, request, start),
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
      Number(b.row.savedTokens > 0) - Number(a.row.savedTokens > 0) ||
      b.recent - a.recent ||
      b.lastAt - a.lastAt ||
      compareText(a.row.project, b.row.project),
  );
  return {
    startup: projects.map(({ row }) => row),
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

type Data = DataOf<typeof run>;

export function heaviest({ parts }: Pick<FirstRequest, 'parts'>): FirstRequest['parts'] {
  return ranked(
    parts,
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
}

const PART_COLUMNS = {
  name: ['Part', 'path'],
  tokens: ['Tokens, est.', 'number'],
  kind: ['Kind', 'text'],
  owner: ['Owner', 'owner'],
  chars: ['Chars', 'number'],
  source: ['From', 'text'],
} satisfies Table<Data>['columns'];

export const startup: Audit<Data> = {
  id: 'startup',
  question: 'What fills the startup context?',
  gathers,
  run,
  answer({ startup: [lead] }) {
    if (!lead) return 'No session in this period made a fresh first request, so there is nothing to measure.';
    const opening = `A session in ${baseName(lead.project)} starts at ${about(lead.tokens)} tokens`;
    const known = lead.parts.filter(({ kind }) => kind !== 'unexplained' && kind !== 'prompt');
    const [largest] = ranked(
      groupBy(known, groupOf),
      ([, parts]) => sum(parts, ({ tokens }) => tokens),
      ([group]) => group,
    );
    if (!largest) return `${opening}; its client version does not record what they are.`;
    return `${opening}; ${PART_GROUPS[largest[0]].toLowerCase()} take the most, about ${percent(sum(largest[1], ({ tokens }) => tokens) / lead.tokens)}.`;
  },
  findings: ({ startup: [lead] }) =>
    lead?.deferrableTokens
      ? [
          {
            title: 'Tool search is off',
            evidence: 'every schema is sent in full, where most could be sent as a name',
            unit: 'tokens',
            value: lead.deferrableTokens,
            impact: tokenImpact(lead.deferrableTokens),
            advice:
              'A custom ANTHROPIC_BASE_URL turns it off. If your gateway passes tool references through, set "ENABLE_TOOL_SEARCH": "true" under env in your settings. That saving overlaps with switching the same tools off.',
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
    subagentStartupParts: table({
      caption: 'Parts of the first request, heaviest first',
      empty: 'No subagent made a fresh first request in this period.',
      rows: (data: Data) =>
        data.subagentStartup.flatMap((request) =>
          heaviest(request).map((part) => ({ agentType: request.agentType, ...part })),
        ),
      columns: { agentType: ['Agent type', 'text'], ...PART_COLUMNS },
    }),
    subagentStartup: table({
      caption: 'First request per subagent type',
      empty: 'No subagent made a fresh first request in this period.',
      rows: (data: Data) => data.subagentStartup,
      columns: {
        agentType: ['Agent type', 'text'],
        tokens: ['Typical, tokens', 'number'],
        medianTokens: ['Median', 'number'],
        samples: ['Runs', 'number'],
        savedTokens: ['Plan saves', 'number'],
        model: ['Model', 'text'],
      },
    }),
  },
};
