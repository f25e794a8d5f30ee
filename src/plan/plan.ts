import { spendIn } from '../evidence/cost.ts';
import type { Inquiry } from '../evidence/evidence.ts';
import { type Kept, keptActions } from '../gather/kept-actions.ts';
import type { Installation } from '../setup/inventory.ts';
import { compareText, memoize, ratio, sum } from '../support/collections.ts';
import { type Action, assignIds, decisionOf, identityOf } from './action.ts';
import type { Advice, Held, ModelNote, Planning, Proposal } from './action-kind.ts';
import { clientVersionIn } from './compaction.ts';
import { Destinations } from './destinations.ts';
import { slotOf } from './edits.ts';
import { ACTION_KINDS, editOf, isStartupAction } from './kinds/index.ts';

export interface Plan {
  /** Startup actions first, each sort by its saving. */
  proposals: Proposal[];
  actions: Action[];
  /** Those that lack only more history. They are no part of the plan, but can be measured and applied by id. */
  waiting: Proposal[];
  held: Held[];
  modelNotes: ModelNote[];
}

async function adviceFor(evidence: Inquiry, installation: Installation, kept: readonly Kept[]): Promise<Advice[]> {
  const destinations = new Destinations(evidence.history, installation);
  const { everywhere, projects } = destinations;
  const [keptByDecision, keptIdentities] = [Map.groupBy(kept, decisionOf), new Set(kept.map(identityOf))];
  const planning: Planning = {
    evidence,
    installation,
    destinations,
    runs: evidence.runs.filter(({ transcript }) => destinations.includes(everywhere, transcript)),
    version: clientVersionIn(evidence)(installation),
    earlier: [],
    isKeptAnywhere: (change) => keptByDecision.has(decisionOf(change)),
    isKept: (change) => kept.length > 0 && keptIdentities.has(identityOf(change)),
  };
  const advice: Advice[] = [];
  const slotIn = ({ action }: Proposal): string => `${action.file} ${slotOf(editOf(action))}`;
  const taken = new Set<string>();
  for (const kind of ACTION_KINDS) {
    const own = await kind.propose({ ...planning, earlier: advice.flatMap(({ proposals }) => proposals) });
    const proposals = own.proposals.filter((proposal) => !taken.has(slotIn(proposal)));
    for (const proposal of proposals) taken.add(slotIn(proposal));
    advice.push({ ...own, proposals });
  }

  const byFile = new Map(projects.map((destination) => [destination.file, destination]));
  const spendOf = memoize((file: string) => sum((byFile.get(file) ?? everywhere).transcripts, spendIn));
  for (const { action } of advice.flatMap(({ proposals }) => proposals))
    action.savedShare = action.savedUsd === null ? null : ratio(action.savedUsd, spendOf(action.file));
  return advice;
}

function inOrder({ action: a }: Proposal, { action: b }: Proposal): number {
  const saving = (action: Action): number => (isStartupAction(action) ? action.savedChars : action.savedUsd) ?? -1;
  return Number(isStartupAction(b)) - Number(isStartupAction(a)) || saving(b) - saving(a) || compareText(a.id, b.id);
}

/** The plan rests on all stored history, so a filter changes its dollars and nothing else. */
export async function makePlan(evidence: Inquiry): Promise<Plan> {
  const kept = await evidence.gather(keptActions);
  const advice: Advice[] = [];
  for (const installation of evidence.installations) advice.push(...(await adviceFor(evidence, installation, kept)));
  // Two config folders can share a project, and with it a file.
  const all = [
    ...new Map(advice.flatMap(({ proposals }) => proposals).map((one) => [identityOf(one.action), one])).values(),
  ];
  assignIds(all.map(({ action }) => action));
  all.sort(inOrder);
  const proposals = all.filter(({ lacks }) => !lacks);
  return {
    proposals,
    actions: proposals.map(({ action }) => action),
    waiting: all.filter(({ lacks }) => lacks),
    held: advice.flatMap(({ held = [] }) => held),
    modelNotes: advice.flatMap(({ modelNotes = [] }) => modelNotes),
  };
}
