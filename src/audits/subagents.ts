import { listPrice } from '../evidence/cost.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Run } from '../evidence/runs.ts';
import { makePlan } from '../plan/plan.ts';
import { cheaperModels, leakedCost, MIN_LEAKS } from '../plan/subagents/leaks.ts';
import { ownAgentSaving } from '../plan/subagents/own-agent-saving.ts';
import { count, ranked, sum } from '../support/collections.ts';
import { about, counted, iso, number, usd } from '../support/format.ts';
import { MODEL_NOTE_WORDING, priceImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const gathers = { plan: makePlan, ownAgentSaving };

function run({ plan, ownAgentSaving: ownAgent }: Gathered<typeof gathers>, context: Evidence) {
  const runs = context.runs.filter(({ transcript }) => transcript.shown);
  const { sonnet, haiku } = cheaperModels(context);
  const grouped = (key: (run: Run) => string): [string, Run[]][] =>
    ranked(
      Map.groupBy(runs, key),
      ([, group]) => group.length,
      ([name]) => name,
    );
  const work = (group: Run[]) => ({
    runs: group.length,
    mechanical: count(group, ({ mechanical }) => mechanical),
    delegating: count(group, ({ delegating }) => delegating),
    workUnknown: count(group, ({ calls }) => calls === null),
    judging: count(group, ({ judging }) => judging),
    unjudged: count(group, ({ unjudged }) => unjudged),
    leaks: count(group, ({ leak }) => leak),
    usd: listPrice(group.flatMap(({ transcript }) => transcript.shownRequests)),
  });
  const models = ({ type, parentModel, requestedModel, transcript, cause }: Run) => ({
    agentType: type,
    parentModel: parentModel?.label ?? null,
    requestedModel,
    model: transcript.model.label,
    cause,
  });
  const leaks = runs.filter(({ leak }) => leak);
  return {
    subagents: {
      byFamily: grouped(({ transcript }) => transcript.model.family).map(([family, group]) => ({
        family,
        ...work(group),
      })),
      byCause: grouped(({ cause }) => cause).map(([cause, group]) => ({ cause, runs: group.length })),
      byType: grouped(
        ({ type, parentModel, requestedModel, transcript, cause }) =>
          `${type} ${parentModel?.label} ${requestedModel} ${transcript.model.label} ${cause}`,
      ).map(([, group]) => ({
        ...models(group[0] as Run),
        ...work(group),
      })),
      leaks: {
        runs: leaks.length,
        unpricedRuns: count(leaks, (leak) => leakedCost([leak]) === null),
        usd: leakedCost(leaks),
        sonnet: { model: sonnet.label, usd: leakedCost(leaks, sonnet) },
        haiku: { model: haiku.label, usd: leakedCost(leaks, haiku) },
      },
      leakedRuns: leaks.toReversed().map((leak) => {
        const { startedAt, project, session, agentId, model } = leak.transcript;
        return {
          startedAt: iso(startedAt),
          project,
          session,
          agentId,
          agentType: leak.type,
          model: model.label,
          calls: leak.calls,
          usd: leakedCost([leak]),
          usdOnSonnet: leakedCost([leak], sonnet),
          usdOnHaiku: leakedCost([leak], haiku),
        };
      }),
      notes: plan.modelNotes,
      ownAgent,
    },
  };
}

type Data = DataOf<typeof run>;
const NO_RUNS = 'No subagent ran in this period.';

function ownAgentFindings(ownAgent: Data['subagents']['ownAgent']): Finding[] {
  if (!ownAgent) return [];
  const { runs, ofRuns, tools, savedTokens, savedUsd, isLowerBound } = ownAgent;
  const spared =
    savedTokens === null
      ? 'an amount that these transcripts do not record'
      : `${isLowerBound ? 'at least' : 'about'} ${about(savedTokens)} tokens`;
  return [
    {
      title: 'An agent of your own would start leaner than general-purpose',
      evidence: `${number(runs)} of its ${counted(ofRuns, 'run')} did only file and shell work`,
      unit: 'usd',
      value: savedUsd,
      impact: `${isLowerBound && savedUsd !== null ? 'at least ' : ''}${priceImpact(savedUsd)}`,
      basis: 'modelled',
      advice: `A built-in agent cannot be given a list of tools. Write one with "tools: ${tools.join(', ')}", and say in its description that it takes file and shell work. Each of its requests is then smaller by ${spared}. It lacks the built-in prompt and every other tool.`,
      anchor: 'subagent-startup',
    },
  ];
}

export const subagents: Audit<Data> = {
  id: 'subagents',
  question: 'Do subagents run on the right model?',
  gathers,
  run,
  answer({ subagents: { byFamily, leaks } }) {
    const runs = sum(byFamily, (family) => family.runs);
    if (runs === 0) return NO_RUNS;
    const unjudged = sum(byFamily, (family) => family.unjudged);
    const unknown = `${number(unjudged)} cannot be judged, since the work, the model or its cause is unknown`;
    if (leaks.runs === 0 && unjudged > 0)
      return `Of ${counted(runs, 'run')}, ${unknown}${unjudged < runs ? '; none of the others inherited a top-tier model for file and shell work alone' : ''}.`;
    if (leaks.runs === 0)
      return `No leak shows in ${counted(runs, 'run')}: none inherited a top-tier model for file and shell work alone.`;
    const cost =
      leaks.usd === null
        ? 'that model has no known price'
        : `they cost ${usd(leaks.usd)} at list price, against ${usd(leaks.sonnet.usd ?? 0)} on ${leaks.sonnet.model} or ${usd(leaks.haiku.usd ?? 0)} on ${leaks.haiku.model}`;
    const unpriced =
      leaks.usd !== null && leaks.unpricedRuns > 0
        ? `, leaving out ${number(leaks.unpricedRuns)} with no known price`
        : '';
    return `${number(leaks.runs)} of ${counted(runs, 'run')} inherited a top-tier model for file and shell work alone; ${cost}${unpriced}.${unjudged > 0 ? ` Another ${unknown}.` : ''}`;
  },
  findings: ({ subagents: { notes, ownAgent } }) => [
    ...ownAgentFindings(ownAgent),
    ...notes
      .filter(({ leaks }) => leaks >= MIN_LEAKS)
      .map(
        ({ agentType, leaks, savedUsd, reason }): Finding => ({
          title: `${agentType} inherits a top-tier model`,
          evidence: `${counted(leaks, 'run')} did only file and shell work`,
          unit: 'usd',
          value: savedUsd,
          impact: priceImpact(savedUsd),
          basis: 'modelled',
          advice: MODEL_NOTE_WORDING[reason],
        }),
      ),
  ],
  tables: {
    subagentFamilies: table({
      caption: 'Model against work done',
      empty: NO_RUNS,
      rows: (data: Data) => data.subagents.byFamily,
      columns: {
        family: ['Family', 'text'],
        runs: ['Runs', 'number'],
        mechanical: ['Mechanical', 'number'],
        delegating: ['Delegating', 'number'],
        workUnknown: ['Work unknown', 'number'],
        unjudged: ['Not judged', 'number'],
        leaks: ['Leaks', 'number'],
        usd: ['List price', 'usd'],
      },
    }),
    subagentTypes: table({
      caption: 'Why each agent type got its model',
      empty: NO_RUNS,
      rows: (data: Data) => data.subagents.byType,
      columns: {
        agentType: ['Agent type', 'text'],
        parentModel: ['Parent', 'text'],
        requestedModel: ['Requested', 'text'],
        model: ['Served', 'text'],
        cause: ['Cause', 'text'],
        runs: ['Runs', 'number'],
        leaks: ['Leaks', 'number'],
        usd: ['List price', 'usd'],
      },
    }),
    subagentCauses: table({
      caption: 'Runs by cause',
      empty: NO_RUNS,
      rows: (data: Data) => data.subagents.byCause,
      columns: { cause: ['Cause', 'text'], runs: ['Runs', 'number'] },
    }),
    leaks: table({
      caption: 'Runs that leaked',
      empty: 'No run is known to have leaked.',
      rows: (data: Data) => data.subagents.leakedRuns,
      columns: {
        startedAt: ['Started', 'time'],
        project: ['Project', 'project'],
        agentType: ['Agent type', 'text'],
        model: ['Model', 'text'],
        calls: ['Calls', 'number'],
        usd: ['List price', 'usd'],
        usdOnSonnet: ['On Sonnet', 'usd'],
        usdOnHaiku: ['On Haiku', 'usd'],
      },
    }),
    modelNotes: table({
      caption: 'Leaks that need a choice from you',
      empty: 'No leak is beyond the actions.',
      rows: (data: Data) => data.subagents.notes.map((note) => ({ ...note, options: MODEL_NOTE_WORDING[note.reason] })),
      columns: { agentType: ['Agent type', 'text'], leaks: ['Leaks', 'number'], options: ['What would work', 'prose'] },
    }),
  },
};
