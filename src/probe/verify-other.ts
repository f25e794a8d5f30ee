import { SPAWN_DEPTH_VARIABLE, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { COMPACTION } from '../catalog/compaction.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Proposal } from '../plan/action-kind.ts';
import { editOf } from '../plan/kinds/index.ts';
import { leanSaving } from '../plan/subagents/lean.ts';
import type { Edit } from '../setup/edit.ts';
import { decidingFile } from '../setup/settings.ts';
import { sum } from '../support/collections.ts';
import { highestTried, measureCompaction } from './compaction.ts';
import { measure } from './measure.ts';
import { samplesAmong, siteOf } from './sites.ts';
import { measureSubagent } from './subagent.ts';
import { runTrial, type Site } from './trial.ts';
import { type Verified, verified } from './verified.ts';

type Probe = (evidence: Evidence, proposal: Proposal, edit: Edit, site: Site) => Promise<Partial<Verified>>;

/** It is tried where the action's own prediction was made, if that project is here. */
const onSubagent: Probe = async (evidence, { action, reaches, cuts }, edit, fallback) => {
  const runs = evidence.runs.map(({ transcript }) => transcript).filter(reaches);
  const samples = samplesAmong(evidence, runs);
  const run = samples.find(({ requests }) => sum(requests, (group) => group.requests) > 1) ?? samples[0];
  const site = run ? siteOf(evidence, run, fallback.program) : fallback;
  const { agents } = site.profile;
  const agent = action.isFrontmatter
    ? agents.find(({ file }) => file === action.file)
    : agents.find(({ name }) => name === 'general-purpose');
  if (action.isFrontmatter && !agent) return { reason: `${site.project} does not have the agent` };
  const predictedChars =
    (run && cuts && leanSaving(evidence, [{ transcript: run }], cuts).savedChars) ?? action.savedChars;
  const before = await measureSubagent(site, agent);
  const after =
    before && (await measureSubagent(site, agent, { [action.isFrontmatter ? 'frontmatter' : 'settings']: [edit] }));
  if (!before || !after) return { predictedChars, reason: 'the session did not start the subagent' };
  return {
    predictedChars,
    measuredChars: cuts ? before.chars - after.chars : null,
    subagent: {
      type: agent?.name ?? 'general-purpose',
      project: site.project,
      chars: { before: before.chars, after: after.chars },
      model: { before: before.model, after: after.model },
      tools: after.tools,
    },
  };
};

const onCompaction: Probe = async (_evidence, _proposal, edit, site) => {
  const predicted = Number(edit.value) - COMPACTION.reserve;
  const before = await measureCompaction(site, [], predicted);
  const after = await measureCompaction(site, [edit], predicted);
  return { compaction: { before, after, predicted, triedUpTo: highestTried(predicted) } };
};

const onFirstRequest: Probe = async (_evidence, { action }, edit, site) => {
  const before = measure(await runTrial(site, {}));
  const after = measure(await runTrial(site, { edits: [edit] }));
  return { predictedChars: action.savedChars, measuredChars: before.chars - after.chars };
};

/** The probe for each key that can be tried from the command line. Nothing can be taken out of a file that way. */
const PROBES = new Map<string, Probe>([
  [`env.${SPAWN_DEPTH_VARIABLE}`, onSubagent],
  [`env.${SUBAGENT_MODEL_VARIABLE}`, onSubagent],
  ['env.ENABLE_TOOL_SEARCH', onFirstRequest],
  ['autoCompactWindow', onCompaction],
]);

/** Measures an action that is not about what a session starts with, by what it writes. */
export async function verifyOther(evidence: Evidence, proposal: Proposal, site: Site): Promise<Verified> {
  const { action } = proposal;
  const edit = editOf(action);
  const isAgent = evidence.runs.some(({ definition }) => definition?.file === action.file);
  const probe = isAgent ? onSubagent : PROBES.get(edit.path.join('.'));
  if (!probe || edit.remove) return verified(action, { reason: 'it cannot be tried without writing the file' });
  // A trial beats every file, where the action itself might not.
  const { settings } = site.profile;
  const rank = settings.findIndex(({ path }) => path === action.file);
  const stronger = decidingFile(settings.slice(0, Math.max(0, rank)), ...edit.path);
  if (stronger) return verified(action, { reason: `${stronger.path} overrides it` });
  return verified(action, await probe(evidence, proposal, edit, site));
}
