import { isRecent } from '../../evidence/history.ts';
import { counted } from '../../support/format.ts';
import { type ActionKind, newAction, type Planning, type Proposal } from '../action-kind.ts';
import { set } from '../edits.ts';
import { shortfallOf } from '../enough-history.ts';
import { cutsOf, extentOf, followUpLean, leanSaving } from '../subagents/lean.ts';
import { type OwnAgent, ownAgents, runsOfFile } from '../subagents/own-agents.ts';
import { keptBy, toolListFor, toolsNeededBy } from '../subagents/tool-list.ts';

const KIND = 'limit-tools';
const MIN_RUNS = 10;
/** Anything else could not stand in a list of plain words. */
const LISTABLE = /^[\w-]+\*?$/;
const LOSES =
  'It can call no other tool, and without Skill or Agent it sees no skills or agents. Add a tool to the line if its work changes.';

async function proposeFor(planning: Planning, { definition, runs, aim }: OwnAgent): Promise<Proposal[]> {
  const { evidence } = planning;
  const transcripts = runs.map(({ transcript }) => transcript);
  const lastAt = transcripts.at(-1)?.startedAt ?? 0;
  if (definition.tools !== null || !isRecent(evidence.history, lastAt) || planning.isKept({ kind: KIND, ...aim }))
    return [];
  const needed = await toolsNeededBy(evidence, definition);
  if (!needed) return [];
  const tools = toolListFor(needed, runs);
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
    const agents = ownAgents(planning, planning.runs);
    return { proposals: (await Promise.all(agents.map((agent) => proposeFor(planning, agent)))).flat() };
  },
  followUp(applied, inquiry) {
    const { file, tools = [] } = applied.action;
    const runs = runsOfFile(inquiry, file);
    // The user may have added to the line since.
    return followUpLean(applied, inquiry, runs, keptBy(runs[0]?.definition?.tools ?? tools));
  },
};
