import { clientHas, SPAWN_DEPTH_VARIABLE } from '../../catalog/client.ts';
import { toolIn } from '../../catalog/tools.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { isRecent } from '../../evidence/history.ts';
import type { Run } from '../../evidence/runs.ts';
import { isScanIncomplete } from '../../evidence/scan-gaps.ts';
import { allProfiles } from '../../setup/inventory.ts';
import { variable } from '../../setup/settings.ts';
import { counted } from '../../support/format.ts';
import { type ActionKind, newAction, type Planning } from '../action-kind.ts';
import { set } from '../edits.ts';
import { shortfallOf } from '../enough-history.ts';
import { isUsedInForgotten, recentOf } from '../removal/recent-use.ts';
import { cutsOf, extentOf, followUpLean, leanSaving } from '../subagents/lean.ts';

const MIN_RUNS = 20;
const keeps = (tool: string): boolean => tool !== 'Agent';
const cuts = cutsOf(keeps);

/** Whether a subagent delegated lately, or may have in a run whose calls are not known. */
function mayNest(evidence: Evidence): boolean {
  const { items, runs, history } = evidence;
  const isDoubtful = ({ transcript: { resultOnly, spawnDepth, endedAt } }: Run): boolean =>
    (resultOnly || (spawnDepth ?? 1) > 1) && isRecent(history, endedAt);
  const agent = items.get('tool', 'Agent');
  return (
    recentOf(evidence, agent.uses).some(({ transcript }) => transcript.agentId !== null) ||
    runs.some(isDoubtful) ||
    isUsedInForgotten(evidence, agent)
  );
}

function isMeantToNest({ installation }: Planning): boolean {
  return allProfiles(installation).some(
    ({ settings, agents, mainAgent }) =>
      variable(settings, SPAWN_DEPTH_VARIABLE) !== '' ||
      agents.some(({ name, tools }) => name !== mainAgent && tools?.some((tool) => toolIn(tool) === 'Agent')),
  );
}

export const limitDepth: ActionKind = {
  name: 'limit-depth',
  isStartup: false,
  title: () => 'Stop loading Agent into subagents',
  edit: () => set('1', 'env', SPAWN_DEPTH_VARIABLE),
  propose(planning) {
    const { evidence, installation, version } = planning;
    const aim = { kind: this.name, target: 'subagents', file: installation.everywhere.file, project: null };
    const runs = planning.runs.filter(({ transcript }) => isRecent(evidence.history, transcript.startedAt));
    const isRuledOut =
      !clientHas(version, 'spawnDepthLimit') ||
      isScanIncomplete(evidence) ||
      planning.isKept(aim) ||
      isMeantToNest(planning) ||
      mayNest(evidence);
    // An agent with a list of tools has lost Agent already.
    const carrying = isRuledOut ? [] : runs.filter(({ definition }) => !definition?.tools);
    const saving = leanSaving(evidence, carrying, cuts);
    if (!saving.savedChars) return { proposals: [] };
    const transcripts = runs.map(({ transcript }) => transcript);
    const action = newAction(planning, {
      ...aim,
      ...saving,
      evidence: `none of ${counted(runs.length, 'subagent run')} delegated, ${extentOf(runs)}`,
      loses: 'A subagent can no longer start subagents of its own. Sessions delegate as before.',
      basis: 'measured',
    });
    const reached = new Set(carrying.map(({ transcript }) => transcript));
    return {
      proposals: [
        { action, cuts, reaches: (run) => reached.has(run), lacks: shortfallOf(transcripts, MIN_RUNS, 'run') },
      ],
    };
  },
  followUp(applied, inquiry) {
    // Types such as Explore never had Agent, so they show nothing either way.
    const hadAgent = new Set(
      inquiry.runs.filter(({ transcript }) => transcript.loadout.parts.some(cuts)).map(({ type }) => type),
    );
    return followUpLean(
      applied,
      inquiry,
      inquiry.runs.filter(({ type, definition }) => hadAgent.has(type) && !definition?.tools),
      keeps,
    );
  },
};
