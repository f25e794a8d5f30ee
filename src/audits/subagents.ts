import { listPrice } from '../history/cost.ts';
import type { Run } from '../history/runs.ts';
import { cheaperModels, leakedCost } from '../plan/model-fixes.ts';
import { concatAll, count, groupBy, ranked, sum } from '../support/collections.ts';
import { counted, iso, number, usd } from '../support/format.ts';
import { MODEL_NOTE_WORDING, priceImpact } from './advice-wording.ts';
import { type Audit, type Context, type DataOf, table } from './audit.ts';

async function run(context: Context) {
  const runs = context.runs.filter(({ transcript }) => transcript.shown);
  const { sonnet, haiku } = cheaperModels(context);
  const grouped = (key: (run: Run) => string): [string, Run[]][] =>
    ranked(
      groupBy(runs, key),
      ([, group]) => group.length,
      ([name]) => name,
    );
  const work = (group: Run[]) => ({
    runs: group.length,
    mechanical: count(group, ({ mechanical }) => mechanical),
    delegating: count(group, ({ delegating }) => delegating),
    workUnknown: count(group, ({ calls }) => calls === null),
    leaks: count(group, ({ leak }) => leak),
    usd: listPrice(concatAll(group, ({ transcript }) => transcript.shownRequests)),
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
      notes: (await context.plan()).modelNotes,
    },
  };
}

type Data = DataOf<typeof run>;
const MIN_LEAKS_FOR_FINDING = 5;
const NO_RUNS = 'No subagent ran in this period.';

export const subagents: Audit<Data> = {
  id: 'subagents',
  question: 'Do subagents run on the right model?',
  run,
  answer({ subagents: { byFamily, leaks } }) {
    const runs = sum(byFamily, (family) => family.runs);
    if (runs === 0) return NO_RUNS;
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
    return `${number(leaks.runs)} of ${counted(runs, 'run')} inherited a top-tier model for file and shell work alone; ${cost}${unpriced}.`;
  },
  findings: ({ subagents: { notes } }) =>
    notes
      .filter(({ leaks }) => leaks >= MIN_LEAKS_FOR_FINDING)
      .map(({ agentType, leaks, savedUsd, reason }) => ({
        title: `${agentType} inherits a top-tier model`,
        evidence: `${counted(leaks, 'run')} did only file and shell work`,
        unit: 'usd',
        value: savedUsd,
        impact: priceImpact(savedUsd),
        advice: MODEL_NOTE_WORDING[reason],
      })),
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
      empty: 'No run leaked.',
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
