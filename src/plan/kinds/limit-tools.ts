import { isRecent } from '../../evidence/history.ts';
import { isScanIncomplete } from '../../evidence/scan-gaps.ts';
import { counted } from '../../support/format.ts';
import { type ActionKind, newAction, type Planning, type Proposal } from '../action-kind.ts';
import { set } from '../edits.ts';
import { shortfallOf } from '../enough-history.ts';
import { isUsedInForgotten } from '../removal/recent-use.ts';
import { cutsOf, extentOf, followUpLean, leanSaving } from '../subagents/lean.ts';
import { type OwnAgent, ownAgents } from '../subagents/own-agents.ts';
import { keptBy, toolListFor } from '../subagents/tool-list.ts';

const KIND = 'limit-tools';
const MIN_RUNS = 10;
/** Anything else could not stand in a list of plain words. */
const LISTABLE = /^[\w-]+\*?$/;
const LOSES =
  'It can call no other tool, and without Skill or Agent it sees no skills or agents. Add a tool to the line if its work changes.';

async function proposeFor(planning: Planning, { definition, runs, aim }: OwnAgent): Promise<Proposal[]> {
  const { evidence } = planning;
  const transcripts = runs.map(({ transcript }) => transcript);
  // A run whose calls are not known may have needed any tool.
  const isAllKnown =
    !transcripts.some(({ resultOnly }) => resultOnly) &&
    !isUsedInForgotten(evidence, evidence.items.get('agent', aim.target));
  const lastAt = transcripts.at(-1)?.startedAt ?? 0;
  if (
    definition.tools !== null ||
    !isAllKnown ||
    !isRecent(evidence.history, lastAt) ||
    planning.isKept({ kind: KIND, ...aim })
  )
    return [];
  // Its runs in a folder that is gone, or under another config folder, tell what it needs too.
  const tools = await toolListFor(
    evidence,
    evidence.runs.filter(({ type }) => type === aim.target),
    definition,
  );
  const cuts = cutsOf(keptBy(tools));
  const saving = leanSaving(evidence, runs, cuts);
  if (!saving.savedChars || !tools.every((tool) => LISTABLE.test(tool))) return [];
  const action = newAction(planning, {
    kind: KIND,
    ...aim,
    tools,
    ...saving,
    evidence: `${counted(runs.length, 'run')} needed only ${counted(tools.length, 'tool')}, ${extentOf(runs)}`,
    loses: LOSES,
    basis: 'measured',
  });
  const reached = new Set(transcripts);
  return [{ action, cuts, reaches: (run) => reached.has(run), lacks: shortfallOf(transcripts, MIN_RUNS, 'run') }];
}

export const limitTools: ActionKind = {
  name: KIND,
  isStartup: false,
  title: (target) => `Give ${target} only the tools that it uses`,
  edit: ({ tools = [] }) => set(tools.join(', '), 'tools'),
  async propose(planning) {
    const agents = isScanIncomplete(planning.evidence) ? [] : ownAgents(planning, planning.runs);
    return { proposals: (await Promise.all(agents.map((agent) => proposeFor(planning, agent)))).flat() };
  },
  followUp(applied, inquiry) {
    const { file, tools = [] } = applied.action;
    return followUpLean(
      applied,
      inquiry,
      inquiry.runs.filter(({ definition }) => definition?.file === file),
      keptBy(tools),
    );
  },
};
