import path from 'node:path';
import { toolIn } from '../../catalog/tools.ts';
import type { Inquiry } from '../../evidence/evidence.ts';
import { configFaults } from '../../evidence/faults.ts';
import { isFresh, type Transcript } from '../../evidence/transcript.ts';
import type { Edit } from '../../setup/edit.ts';
import { EFFECT_WORDS, effectOf, type Fault } from '../../setup/faults/fault.ts';
import { listField } from '../../setup/frontmatter.ts';
import { allProfiles, type Profile } from '../../setup/inventory.ts';
import { quoted } from '../../support/format.ts';
import { readTextOrNothing } from '../../support/read-files.ts';
import type { Action, Change } from '../action.ts';
import { type ActionKind, newAction, type Planning, type Proposal } from '../action-kind.ts';
import { effectOfMend, keptAfter } from '../mend-effects.ts';
import { TOO_EARLY } from '../outcome.ts';
import type { Cuts } from '../predict.ts';
import { cutsOf, followUpLean, leanSaving } from '../subagents/lean.ts';
import { isOnlySubagent, runsOfFile } from '../subagents/own-agents.ts';
import { toolsNeededBy } from '../subagents/tool-list.ts';

const KIND = 'fix-setting';

/** An agent that has come to rely on tools beyond its list would break. */
async function canDoWith(
  { evidence, installation }: Planning,
  file: string,
  keeps: (tool: string) => boolean,
): Promise<boolean> {
  const agent = allProfiles(installation)
    .flatMap(({ agents }) => agents)
    .find((own) => own.file === file);
  const needed = agent && isOnlySubagent(evidence, agent.name) ? await toolsNeededBy(evidence, agent) : null;
  return needed?.every((tool) => tool === 'ToolSearch' || keeps(tool)) ?? false;
}

function targetOf({ file, key, name }: Fault): string {
  if (!file?.endsWith('.md')) return name ?? key.replace(/^env\./, '');
  const stem = path.basename(file, '.md');
  return `${stem === 'SKILL' ? path.basename(path.dirname(file)) : stem}.${key}`;
}

export function isMendOf(fault: Fault, { kind, target, file }: Change): boolean {
  return kind === KIND && file === fault.file && target === targetOf(fault);
}

function netSaving(evidence: Inquiry, reached: Transcript[], cuts: Cuts, addsChars: number): Partial<Action> {
  const { savedChars, savedTokens, savedUsd } = leanSaving(
    evidence,
    reached.map((transcript) => ({ transcript })),
    cuts,
  );
  if (!savedChars || !savedTokens) return {};
  const net = Math.max(0, 1 - addsChars / savedChars);
  return {
    savedChars: Math.round(savedChars * net),
    savedTokens: Math.round(savedTokens * net),
    savedUsd: savedUsd && savedUsd * net,
  };
}

async function proposeFor(planning: Planning, fault: Fault): Promise<Proposal[]> {
  const { evidence, installation, destinations } = planning;
  const { file, mend, key } = fault;
  if (file === null || mend === null) return [];
  const reads = ({ settings, folders }: Profile): boolean =>
    settings.some((own) => own.path === file) ||
    folders.some((folder) => file.startsWith(path.join(folder, '.claude', path.sep)));
  const isUsers = file.startsWith(installation.configDir + path.sep);
  const [project = null] = isUsers
    ? []
    : [...installation.projects].flatMap(([name, profile]) => (reads(profile) ? name : [])).sort();
  const tools = mend.renameTo ? (listField(readTextOrNothing(file) ?? '', key) ?? []).map(toolIn) : [];
  const keeps = keptAfter(mend, tools);
  const change = { kind: KIND, target: targetOf(fault), file, mend, ...(keeps && { tools }) };
  if (planning.isKept(change) || (keeps && !(await canDoWith(planning, file, keeps)))) return [];

  const { loses, cuts = keeps && cutsOf(keeps), addsChars = 0, shows } = effectOfMend(file, mend);
  const reached = keeps
    ? runsOfFile(evidence, file).map(({ transcript }) => transcript)
    : destinations.everywhere.transcripts.filter((one) => (isUsers || reads(evidence.profileOf(one))) && !shows?.(one));
  const action = newAction(planning, {
    ...change,
    ...(cuts && netSaving(evidence, reached, cuts, addsChars)),
    project,
    evidence: `${key} ${EFFECT_WORDS[effectOf(fault)]}, on line ${fault.line} of ${quoted(file)}`,
    loses,
    basis: 'modelled',
  });
  const own = new Set(reached);
  return [{ action, cuts, reaches: (transcript) => own.has(transcript) }];
}

export const fixSetting: ActionKind = {
  name: KIND,
  isStartup: false,
  title: (target) => `Mend ${target}`,
  edit: ({ mend }) => mend as Edit,
  async propose(planning) {
    const faults = configFaults(planning.evidence).get(planning.installation) ?? [];
    // A file stays ignored until all that voids it is mended.
    const beyondMending = new Set(
      faults.filter(({ reason, mend }) => reason === 'file-ignored' && !mend).map(({ file }) => file),
    );
    const mendable = faults.filter(({ file }) => !beyondMending.has(file));
    return { proposals: (await Promise.all(mendable.map((fault) => proposeFor(planning, fault)))).flat() };
  },
  followUp(applied, inquiry) {
    const { action } = applied;
    const mend = action.mend as Edit;
    const keeps = keptAfter(mend, action.tools ?? []);
    if (keeps) return followUpLean(applied, inquiry, runsOfFile(inquiry, action.file), keeps);
    const tells = (one: Transcript): boolean =>
      one.kind === 'session' &&
      isFresh(one) &&
      inquiry.isOrdinary(one) &&
      (action.project ?? one.project) === one.project;
    const later = applied.after.filter(tells);
    const after = later.at(-1);
    if (!after) return TOO_EARLY;
    const before = applied.before.findLast((one) => tells(one) && one.project === after.project);
    const isBack = [...configFaults(inquiry).values()].flat().some((fault) => isMendOf(fault, action));
    const isShown = effectOfMend(action.file, mend).shows?.(after) ?? true;
    return {
      ...TOO_EARLY,
      verdict: isShown && !isBack ? 'worked' : 'no effect',
      samples: later.length,
      beforeTokens: before?.startupTokens ?? null,
      afterTokens: after.startupTokens,
    };
  },
};
