import { BUILT_IN_TOOLS } from '../catalog/tools.ts';
import { memoize } from '../support/collections.ts';
import type { Evidence } from './evidence.ts';
import type { Item } from './items.ts';
import { isSwitchedOff } from './switched-off.ts';
import { byLoadout, isHeadless, type Transcript } from './transcript.ts';

export type Availability = 'loaded' | 'deferred' | 'not-offered' | 'unknown';

/** With tool search off, an old client loads tools that the table does not list. */
function listsEveryTool({ loadout }: Transcript): boolean {
  return loadout.schemas === 'recorded' || (loadout.schemas === 'table' && loadout.kinds.has('deferred'));
}

/** Whether the session would have recorded the item, had it been there. */
export function couldTell({ kind, name }: Item, session: Transcript): boolean {
  if (kind === 'skill' || kind === 'agent') return session.loadout.kinds.has(kind);
  if (kind === 'plugin') return session.loadout.kinds.has('skill');
  return listsEveryTool(session) && !(kind === 'tool' && BUILT_IN_TOOLS.get(name)?.terminalOnly && isHeadless(session));
}

/** Sessions that started alike in one project say the same about what is loaded, so the newest ordinary one speaks for them. */
const speakersIn = memoize(({ isOrdinary }: Evidence) =>
  memoize((sessions: readonly Transcript[]) => {
    const ordinary = sessions.some(isOrdinary) ? sessions.filter(isOrdinary) : sessions;
    const newest = new Set(
      [...byLoadout(ordinary).values()].flatMap((alike) => [
        ...new Map(alike.map((session) => [`${session.project} ${isHeadless(session)}`, session])).values(),
      ]),
    );
    return ordinary.filter((session) => newest.has(session));
  }),
);

/** How the item stands in the newest ordinary one of `sessions` that tells. One in a project that has no such item does not. */
export function availabilityOf(
  evidence: Evidence,
  item: Item,
  sessions: readonly Transcript[],
): { availability: Availability; session?: Transcript } {
  const speakers = speakersIn(evidence)(sessions);
  const isElsewhere = ({ project }: Transcript): boolean => item.owner !== 'built-in' && !item.projects.has(project);
  const session = speakers.findLast(
    (candidate) =>
      item.loadouts.has(candidate.loadout) ||
      (!isElsewhere(candidate) && couldTell(item, candidate) && !isSwitchedOff(item, evidence.profileOf(candidate))),
  );
  if (!session) return { availability: speakers.some(listsEveryTool) ? 'not-offered' : 'unknown' };
  if (!item.loadouts.has(session.loadout)) return { availability: 'not-offered', session };
  return { availability: item.loadoutsInFull.has(session.loadout) ? 'loaded' : 'deferred', session };
}
