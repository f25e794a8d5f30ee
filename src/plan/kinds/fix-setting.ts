import path from 'node:path';
import { toolIn } from '../../catalog/tools.ts';
import type { Inquiry } from '../../evidence/evidence.ts';
import { configFaults } from '../../evidence/faults.ts';
import type { Run } from '../../evidence/runs.ts';
import { isScanIncomplete } from '../../evidence/scan-gaps.ts';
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
import { isMainThread } from '../subagents/own-agents.ts';

const KIND = 'fix-setting';

const runsOf = ({ runs }: Inquiry, file: string): Run[] => runs.filter(({ definition }) => definition?.file === file);

/** An agent that has come to rely on tools beyond its list would break, and a main thread's list steers whole sessions. */
function canDoWith({ evidence, installation }: Planning, file: string, keeps: (tool: string) => boolean): boolean {
  const agent = allProfiles(installation)
    .flatMap(({ agents }) => agents)
    .find((own) => own.file === file);
  const runs = runsOf(evidence, file);
  const transcripts = new Set(runs.map(({ transcript }) => transcript));
  const needsMore = evidence.items
    .ofKind('tool')
    .some(
      ({ name, uses }) =>
        !keeps(name) && name !== 'ToolSearch' && uses.some(({ transcript }) => transcripts.has(transcript)),
    );
  const isAllKnown = !isScanIncomplete(evidence) && runs.every(({ transcript }) => !transcript.resultOnly);
  return isAllKnown && !needsMore && agent !== undefined && !isMainThread(evidence, agent.name);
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

function proposeFor(planning: Planning, fault: Fault): Proposal[] {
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
  if (planning.isKept(change) || (keeps && !canDoWith(planning, file, keeps))) return [];

  const { loses, cuts = keeps && cutsOf(keeps), addsChars = 0, shows } = effectOfMend(file, mend);
  const reached = keeps
    ? runsOf(evidence, file).map(({ transcript }) => transcript)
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
  propose(planning) {
    const faults = configFaults(planning.evidence).get(planning.installation) ?? [];
    // A file stays ignored until all that voids it is mended.
    const beyondMending = new Set(
      faults.filter(({ reason, mend }) => reason === 'file-ignored' && !mend).map(({ file }) => file),
    );
    return { proposals: faults.flatMap((fault) => (beyondMending.has(fault.file) ? [] : proposeFor(planning, fault))) };
  },
  followUp(applied, inquiry) {
    const { action } = applied;
    const mend = action.mend as Edit;
    const keeps = keptAfter(mend, action.tools ?? []);
    if (keeps) return followUpLean(applied, inquiry, runsOf(inquiry, action.file), keeps);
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
