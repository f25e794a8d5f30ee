import { SPAWN_DEPTH_VARIABLE, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { COMPACTION } from '../catalog/compaction.ts';
import { WORKFLOW_GUIDE } from '../catalog/tools.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Proposal } from '../plan/action-kind.ts';
import { editOf } from '../plan/kinds/index.ts';
import { isLowerBound, leanSaving } from '../plan/subagents/lean.ts';
import type { Edit } from '../setup/edit.ts';
import { allProfiles } from '../setup/inventory.ts';
import { decidingFile } from '../setup/settings.ts';
import { sum } from '../support/collections.ts';
import { highestTried, measureCompaction } from './compaction.ts';
import { measure } from './measure.ts';
import { type Sample, samplesAmong, sessionSample, siteOf } from './sites.ts';
import { GENERAL, measureSubagent } from './subagent.ts';
import { runTrial, type Site } from './trial.ts';
import { type Verified, verified } from './verified.ts';

/** `sample` is a conversation that the action reaches, and `site` is where it ran. */
type Probe = (
  proposal: Proposal,
  edit: Edit,
  site: Site,
  sample: Sample,
  evidence: Evidence,
) => Promise<Partial<Verified>>;

const onSubagent: Probe = async ({ action, cuts }, edit, site, sample, evidence) => {
  const run = sample.kind === 'run' ? sample : undefined;
  const agent = site.profile.agents.find(({ file, name }) =>
    action.isFrontmatter ? file === action.file : name === GENERAL,
  );
  if (action.isFrontmatter && !agent) return { reason: `${site.project} does not have the agent` };
  const predictedChars =
    (run && cuts && leanSaving(evidence, [{ transcript: run }], cuts).savedChars) ?? action.savedChars;
  // In the background a subagent is given fewer tools, and that is how a run there is known.
  const had = run?.loadout.schemas === 'recorded' ? run.loadout.parts.map(({ name }) => name) : undefined;
  const inFront = await measureSubagent(site, agent, false);
  const isInBackground = Boolean(had && inFront?.tools.some((tool) => !had.includes(tool)));
  const before = isInBackground ? await measureSubagent(site, agent, true) : inFront;
  const after =
    before &&
    (await measureSubagent(site, agent, isInBackground, {
      [action.isFrontmatter ? 'frontmatter' : 'settings']: [edit],
    }));
  if (!before || !after) return { predictedChars, reason: 'the session did not start the subagent' };
  return {
    predictedChars,
    isLowerBound: run && cuts && isLowerBound([{ transcript: run }]),
    measuredChars: cuts ? before.chars - after.chars : null,
    subagent: {
      type: agent?.name ?? GENERAL,
      project: site.project,
      chars: { before: before.chars, after: after.chars },
      model: { before: before.model, after: after.model },
      tools: after.tools,
    },
  };
};

const onCompaction: Probe = async (_proposal, edit, site) => {
  const predicted = Number(edit.value) - COMPACTION.reserve;
  const before = await measureCompaction(site, [], predicted);
  const after = await measureCompaction(site, [edit], predicted);
  return { compaction: { before, after, predicted, triedUpTo: highestTried(predicted) } };
};

const onFirstRequest: Probe = async ({ action }, edit, site) => {
  const before = measure(await runTrial(site, {}));
  const after = measure(await runTrial(site, { edits: [edit] }));
  return { predictedChars: action.savedChars, measuredChars: before.chars - after.chars };
};

/** The probe for each key that can be tried from the command line. Nothing can be taken out of a file that way. */
const PROBES = new Map<string, Probe>([
  [`env.${SPAWN_DEPTH_VARIABLE}`, onSubagent],
  [`env.${SUBAGENT_MODEL_VARIABLE}`, onSubagent],
  ['env.ENABLE_TOOL_SEARCH', onFirstRequest],
  [`skillOverrides.${WORKFLOW_GUIDE}`, onFirstRequest],
  ['autoCompactWindow', onCompaction],
]);

/** A subagent's action is tried where its own prediction was made: on a run that got to a second request. */
function sampleFor(evidence: Evidence, { action, reaches }: Proposal, isOnSubagent: boolean): Sample {
  const runs = isOnSubagent
    ? samplesAmong(evidence, evidence.runs.map(({ transcript }) => transcript).filter(reaches))
    : [];
  return (
    runs.find(({ requests }) => sum(requests, (group) => group.requests) > 1) ??
    runs[0] ??
    sessionSample(evidence, ({ project }) => (action.project ?? project) === project)
  );
}

/** Measures an action that is not about what a session starts with, by what it writes. */
export async function verifyOther(evidence: Evidence, proposal: Proposal, program: string): Promise<Verified> {
  const { action } = proposal;
  const edit = editOf(action);
  const isAgent = evidence.installations
    .flatMap(allProfiles)
    .some(({ agents }) => agents.some(({ file }) => file === action.file));
  const probe = isAgent ? onSubagent : PROBES.get(edit.path.join('.'));
  if (!probe || edit.remove) return verified(action, { reason: 'it cannot be tried without writing the file' });
  const sample = sampleFor(evidence, proposal, probe === onSubagent);
  const site = siteOf(evidence, sample, program);
  if (!isAgent) {
    // A trial beats every file, where the action itself might not.
    const { settings } = site.profile;
    const rank = settings.findIndex(({ path }) => path === action.file);
    if (rank < 0) return verified(action, { reason: `it changes nothing in ${site.project}` });
    const stronger = decidingFile(settings.slice(0, rank), ...edit.path);
    if (stronger) return verified(action, { reason: `${stronger.path} overrides it in ${site.project}` });
  }
  return verified(action, await probe(proposal, edit, site, sample, evidence));
}
