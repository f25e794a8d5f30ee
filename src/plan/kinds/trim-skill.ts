import { clientHas } from '../../catalog/client.ts';
import type { Transcript } from '../../evidence/transcript.ts';
import { memoize, unique } from '../../support/collections.ts';
import type { Held, Planning, Proposal } from '../action-kind.ts';
import { set } from '../edits.ts';
import { predictSaving } from '../predict.ts';
import { decisionsOf, reachIndex } from '../reach.ts';
import { removalKind } from '../removal/removal-kind.ts';
import { carriedBy } from '../starts.ts';

/** Under an overflowing listing, less than this comes down to which description happens to fit. */
const LISTING_NOISE_CHARS = 300;

/** Trims that free nothing, even all together, because other descriptions would take the room. */
function futileTrims(trims: Proposal[], { evidence, destinations, earlier }: Planning): Set<Proposal> {
  const trimsIn = reachIndex(evidence, trims);
  const othersIn = reachIndex(
    evidence,
    earlier.filter(({ lacks }) => !lacks),
  );
  const listing = destinations.everywhere.sessions.filter(
    (session) => session.loadout.kinds.has('skill') && evidence.isOrdinary(session),
  );
  const newestPerProject = [...Map.groupBy(listing, ({ project }) => project).values()].flatMap((sessions) =>
    sessions.slice(-1),
  );
  const freesRoom = memoize((session: Transcript): boolean => {
    const saved = (proposals: Proposal[]): number =>
      predictSaving(carriedBy(evidence, session), decisionsOf(proposals)).chars;
    return saved([...othersIn(session), ...trimsIn(session)]) - saved(othersIn(session)) > LISTING_NOISE_CHARS;
  });
  const [listed, helpful] = [new Set<Proposal>(), new Set<Proposal>()];
  for (const session of newestPerProject) {
    const overflows = carriedBy(evidence, session).listingBudget !== null;
    for (const trim of trimsIn(session).filter(({ item }) => item?.loadouts.has(session.loadout))) {
      listed.add(trim);
      if (overflows ? freesRoom(session) : trim.action.savedChars) helpful.add(trim);
    }
  }
  return new Set([...listed].filter((trim) => !helpful.has(trim)));
}

export const trimSkill = removalKind({
  itemKind: 'skill',
  title: (target) => `List ${target} by name only`,
  edit: ({ target }) => set('name-only', 'skillOverrides', target),
  loses: () =>
    'Claude sees the name without the description, so it is less likely to pick the skill unasked. The skill still works.',
  hold: ({ owner }, { version }) =>
    owner === 'plugin' ? 'plugin-part' : clientHas(version, 'skillOverrides') ? null : 'old-client',
  // A skill that is typed or preloaded is asked for by name, wherever its user or its agent happens to be.
  goesByProject: (uses) => uses.every(({ how }) => how === 'called'),
  review({ proposals, held }, planning) {
    const futile = futileTrims(proposals, planning);
    const crowded = [
      ...Map.groupBy(
        [...futile].filter(({ lacks }) => !lacks),
        ({ item }) => item,
      ),
    ].flatMap(([item, [first]]): Held[] =>
      item && first ? [{ item, reason: 'over-budget', evidence: first.action.evidence }] : [],
    );
    return { proposals: proposals.filter((trim) => !futile.has(trim)), held: unique([...held, ...crowded]) };
  },
  isShortened: (item, { loadout }) =>
    !loadout.parts.some(
      ({ kind, name, chars }) => kind === 'skill' && name === item.name && chars > `- ${name}`.length,
    ),
});
