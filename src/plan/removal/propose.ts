import { charsPerToken } from '../../catalog/models.ts';
import { availabilityOf } from '../../evidence/availability.ts';
import { startupTokenPrice } from '../../evidence/cost.ts';
import { driftIn } from '../../evidence/drift.ts';
import { type Item, lastUseOf, type Use } from '../../evidence/items.ts';
import { isScanIncomplete, lacksManyRuns } from '../../evidence/scan-gaps.ts';
import { isSwitchedOff } from '../../evidence/switched-off.ts';
import type { Transcript } from '../../evidence/transcript.ts';
import type { Profile } from '../../setup/inventory.ts';
import { decidingFile } from '../../setup/settings.ts';
import { memoize, sumKnown, unique } from '../../support/collections.ts';
import { counted, date, number, span } from '../../support/format.ts';
import { type Held, newAction, type Planning, type Proposal } from '../action-kind.ts';
import type { Destination } from '../destinations.ts';
import { NEEDED, shortfallOf } from '../enough-history.ts';
import { predictSaving } from '../predict.ts';
import { carriedBy } from '../starts.ts';
import { decisionsAbove, removalOf } from './cuts.ts';
import { commonHold, driftHold, type Hold } from './holds.ts';
import { isCountedByClient, recentOf, usesOf } from './recent-use.ts';
import type { RemovalRules } from './removal-kind.ts';

export function loadedSentence(loaded: { sessions: number; from: number; to: number }, ofSessions: number): string {
  return `loaded in ${number(loaded.sessions)} of ${counted(ofSessions, 'session')}, 0 calls, ${span(loaded.from, loaded.to)}`;
}

/** An item, and one file in which it might be switched off. */
interface Candidate {
  item: Item;
  destination: Destination;
  /** Its uses there, all of them old. */
  uses: Use[];
  isUsedElsewhere: boolean;
}

function candidatesFor(rules: RemovalRules, { evidence, destinations }: Planning, item: Item): Candidate[] {
  const uses = usesOf(evidence, item);
  const recent = recentOf(evidence, uses);
  const usesByFile = Map.groupBy(uses, ({ transcript }) => destinations.fileOf(transcript));
  const candidate = (destination: Destination): Candidate => ({
    item,
    destination,
    uses: destination.project === null ? uses : (usesByFile.get(destination.file) ?? []),
    isUsedElsewhere: recent.length > 0,
  });
  if (recent.length === 0) return destinations.homesOf(item).map(candidate);
  const users = unique(
    recent.map(({ transcript }) => (transcript.roams ? undefined : destinations.profileOf(transcript))),
  );
  const usedIn = new Set(users.flatMap((profile) => [profile?.file ?? null, profile?.rootFile ?? null]));
  // A folder that is gone may have been a worktree or a subfolder of any project, and a session that roams may be in any.
  if (!rules.goesByProject?.(recent) || usedIn.has(null)) return [];
  return destinations.projects.filter(({ file }) => !usedIn.has(file)).map(candidate);
}

function evidenceFor(
  { item, destination, uses, isUsedElsewhere }: Candidate,
  idle: Transcript[],
  newest: Transcript,
): string {
  const loaded = { sessions: idle.length, from: idle[0]?.startedAt ?? 0, to: idle.at(-1)?.startedAt ?? 0 };
  return [
    loadedSentence(loaded, destination.sessions.length),
    uses.length > 0 && `last used ${date(lastUseOf(uses))}`,
    isUsedElsewhere && 'used in another project',
    item.kind === 'tool' && newest.loadout.schemas === 'table' && 'going by the table for this client version',
  ]
    .filter(Boolean)
    .join('; ');
}

/** Its saving alone: per request in the newest session that has the item, and over the period in all that did. */
function price(
  { evidence }: Planning,
  { item, destination }: Candidate,
  { action, reaches }: Proposal,
  newest: Transcript,
): void {
  const { chars, tokens } = predictSaving(carriedBy(evidence, newest), [action.decision]);
  const carrying = destination.transcripts.filter(
    (transcript) => item.loadouts.has(transcript.loadout) && reaches(transcript),
  );
  const sizeIn = ({ loadout, firstModel }: Transcript): number =>
    (item.charsIn.get(loadout) ?? 0) / charsPerToken(firstModel).prose;
  // It may have been smaller then, or only a name.
  const tokenPrice = sumKnown(carrying, (transcript) => {
    const own = startupTokenPrice(transcript);
    return own && (own * sizeIn(transcript)) / (sizeIn(newest) || 1);
  });
  action.savedChars = Math.max(0, chars);
  action.savedTokens = Math.max(0, tokens);
  action.savedUsd = tokenPrice === null ? null : tokenPrice * action.savedTokens;
}

/** Decides, for one config folder, which items of a kind to switch off and where. */
export function proposeRemovals(rules: RemovalRules, planning: Planning): { proposals: Proposal[]; held: Held[] } {
  const { evidence, destinations, earlier } = planning;
  const { everywhere } = destinations;
  const drift = driftIn(everywhere.sessions.filter(evidence.isOrdinary));
  const takenUp = new Map(
    earlier.map(({ action, lacks }) => [`${action.decision} ${action.file}`, lacks ? 'waiting' : 'proposed']),
  );
  const holdOn = memoize((item: Item) => rules.hold?.(item, planning) ?? commonHold(planning, item));
  // A skill that is listed by name still works, so a use that was missed costs nothing.
  const hasUnknownRuns = memoize(({ transcripts }: Destination) => lacksManyRuns(evidence, transcripts));
  const proposals: Proposal[] = [];
  const held = new Map<Item, Held>();

  /** An item needs no action once something that takes it along has one. */
  const isCovered = ({ item, destination }: Candidate, state: string): boolean =>
    decisionsAbove(item).some((decision) =>
      [everywhere, destination].some(({ file }) => takenUp.get(`${decision} ${file}`) === state),
    );
  /** Keeping an item in one project also rules out switching it off everywhere. */
  const isKept = ({ item, destination }: Candidate): boolean =>
    item.lineage
      .map(removalOf)
      .some((change) =>
        destination === everywhere
          ? planning.isKeptAnywhere(change)
          : [everywhere, destination].some(({ file }) => planning.isKept({ ...change, file })),
      );

  function consider(candidate: Candidate): void {
    const { item, destination, uses, isUsedElsewhere } = candidate;
    const { availability, session: newest } = availabilityOf(evidence, item, destination.sessions);
    if (
      availability !== 'loaded' ||
      !newest ||
      isSwitchedOff(item, destination.profile) ||
      isCovered(candidate, 'proposed')
    )
      return;
    const lastUse = uses.length > 0 ? lastUseOf(uses) : -1;
    const idle = destination.sessions.filter(
      ({ loadout, startedAt }) => item.loadoutsInFull.has(loadout) && startedAt > lastUse,
    );
    const change = { ...removalOf(item), file: destination.file, ...rules.details?.(item, newest) };
    const edit = rules.edit(change);
    // Lists merge across files, but a single value is decided by the strongest file that has it.
    const isOverruledIn = (profile: Profile | undefined): boolean => {
      const level = edit.append || !profile ? undefined : decidingFile(profile.settings, ...edit.path)?.level;
      return level === 'managed' || (level === 'project' && destination === everywhere);
    };
    const hold: Hold | null =
      holdOn(item) ??
      (!isUsedElsewhere && isCountedByClient(evidence, item) ? 'counted-by-client' : null) ??
      (isKept(candidate) ? 'kept' : null) ??
      (isOverruledIn(destination.profile) ? 'set-elsewhere' : null) ??
      (item.kind !== 'skill' && hasUnknownRuns(destination) ? 'unknown-runs' : null) ??
      (isScanIncomplete(evidence) ? 'incomplete-scan' : driftHold(item, drift));
    const lacks = shortfallOf(idle, destination === everywhere ? NEEDED.sessions : NEEDED.projectSessions, 'session');
    const reason = hold ?? (lacks ? 'too-early' : item.owner === 'connector' ? 'connector' : null);
    const notes = evidenceFor(candidate, idle, newest);
    if (reason === null) held.delete(item);
    else if (!isUsedElsewhere && !held.has(item)) held.set(item, { item, reason, evidence: notes });
    if (hold || item.owner === 'connector' || (lacks && (isUsedElsewhere || isCovered(candidate, 'waiting')))) return;

    const isOverruled = memoize(isOverruledIn);
    const proposal: Proposal = {
      item,
      lacks,
      action: newAction(planning, {
        ...change,
        project: destination.project,
        evidence: notes,
        loses: rules.loses(item),
        basis: 'measured',
      }),
      reaches: (transcript) =>
        destinations.includes(destination, transcript) && !isOverruled(destinations.profileOf(transcript)),
    };
    price(planning, candidate, proposal, newest);
    proposals.push(proposal);
  }

  for (const item of evidence.items.ofKind(rules.itemKind))
    if (item.loadouts.size > 0 && (rules.appliesTo?.(item) ?? true))
      candidatesFor(rules, planning, item).forEach(consider);
  return { proposals, held: [...held.values()] };
}
