import { DEFERRED_BY_TOOL_SEARCH, isMcpTool } from '../catalog/tools.ts';
import { agentTypeOf } from '../history/runs.ts';
import type { Transcript } from '../history/transcript.ts';
import { type FirstRequest, firstRequestOf, newestFresh } from '../plan/first-request.ts';
import { groupOf, PART_GROUPS } from '../plan/part-groups.ts';
import { predictSaving } from '../plan/predict.ts';
import { count, groupBy, median, ranked, sum } from '../support/collections.ts';
import { about, baseName, iso, percent } from '../support/format.ts';
import { tokenImpact } from './advice-wording.ts';
import { type Audit, type Context, type DataOf, type Table, table } from './audit.ts';

/** The project that leads the report has the most of these last sessions, among those that the plan helps. */
const RECENT_SESSIONS = 50;

/** With tool search off, what it would have deferred. Null while it is on, or where the transcripts cannot tell. */
function deferrableTokens({ transcript, parts }: FirstRequest): number | null {
  const tools = parts.filter(({ kind }) => kind === 'tool');
  if (transcript.loadout.schemas !== 'recorded' || tools.some(({ name }) => name === 'ToolSearch')) return null;
  return sum(tools, ({ name, tokens }) => (isMcpTool(name) || DEFERRED_BY_TOOL_SEARCH.has(name) ? tokens : 0));
}

async function run(context: Context) {
  const { removals } = await context.plan();
  const { sessions, runs } = context.history.shown;

  function describe(transcript: Transcript, peers: readonly Transcript[]) {
    const request = firstRequestOf(context, transcript, removals);
    const saved = predictSaving(
      request,
      removals.map(({ action }) => action.id),
    );
    const samples = peers.flatMap(({ startupTokens }) => startupTokens ?? []);
    return {
      tokens: request.tokens,
      savedChars: saved.chars,
      savedTokens: saved.tokens,
      samples: samples.length,
      medianTokens: median(samples),
      model: transcript.firstModel.label,
      version: transcript.version,
      measuredAt: iso(transcript.startedAt),
      schemas: transcript.loadout.schemas,
      deferrableTokens: deferrableTokens(request),
      listingBudget: request.listingBudget,
      parts: request.parts,
    };
  }

  const byProject = groupBy(sessions, ({ project }) => project);
  const byType = groupBy(runs, agentTypeOf);
  const recently = sessions.at(-RECENT_SESSIONS)?.startedAt ?? 0;
  const activity = (project: string | null): number => {
    const own = byProject.get(project) ?? [];
    return count(own, ({ startedAt }) => startedAt >= recently) + (own.at(-1)?.startedAt ?? 0) / 1e14;
  };
  const projects = ranked(
    newestFresh(sessions, ({ project }) => project),
    ([project]) => activity(project),
    ([project]) => project ?? '',
  ).map(([project, transcript]) => ({
    project: project ?? '(unknown)',
    ...describe(transcript, byProject.get(project) ?? []),
  }));
  return {
    startup: projects.sort((a, b) => Number(b.savedTokens > 0) - Number(a.savedTokens > 0)),
    subagentStartup: ranked(
      newestFresh(runs, agentTypeOf),
      ([type]) => byType.get(type)?.length ?? 0,
      ([type]) => type,
    ).map(([agentType, transcript]) => ({ agentType, ...describe(transcript, byType.get(agentType) ?? []) })),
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
        tokens: ['Newest, tokens', 'number'],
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
        tokens: ['Newest, tokens', 'number'],
        medianTokens: ['Median', 'number'],
        samples: ['Runs', 'number'],
        savedTokens: ['Plan saves', 'number'],
        model: ['Model', 'text'],
      },
    }),
  },
};
