import { startupTokenPrice } from '../history/cost.ts';
import type { Evidence } from '../history/evidence.ts';
import { transcriptsWith } from '../history/history.ts';
import type { Transcript } from '../history/transcript.ts';
import { keptActions } from '../store/decisions.ts';
import { groupBy, maxBy, memoize, ranked } from '../support/collections.ts';
import type { Action } from './action.ts';
import { type FirstRequest, firstRequestOf } from './first-request.ts';
import { assignIds } from './ids.ts';
import { type ModelNote, planModelFixes } from './model-fixes.ts';
import { predictSaving } from './predict.ts';
import { type Held, planRemovals, type Removal } from './removals.ts';
import { isScanIncomplete } from './restraint.ts';

export interface Plan {
  actions: Action[];
  removals: Removal[];
  held: Held[];
  modelNotes: ModelNote[];
}

/** Under an overflowing listing, less than this comes down to which description happens to fit. */
const LISTING_NOISE_CHARS = 300;

/** Each action's saving alone: per request in the newest session that it reaches, and over the period in all. */
function priceRemovals(
  evidence: Evidence,
  removals: Removal[],
  requestOf: (session: Transcript) => FirstRequest,
): void {
  const { history } = evidence;
  for (const { action, item, reaches } of removals) {
    const carries = (transcript: Transcript): boolean => item.loadouts.has(transcript.loadout) && reaches(transcript);
    const newest = history.sessions.findLast(carries);
    if (!newest) continue;
    const { chars, tokens } = predictSaving(requestOf(newest), [action.id]);
    action.savedChars = Math.max(0, chars);
    action.savedTokens = Math.max(0, tokens);
    const price = startupTokenPrice(transcriptsWith(history, item.loadouts).filter(reaches));
    action.savedUsd = price === null ? null : price * action.savedTokens;
  }
}

/** Skills whose trimming frees nothing, even all together, because other descriptions would take the room. */
function futileTrims(
  { history }: Evidence,
  removals: Removal[],
  requestOf: (session: Transcript) => FirstRequest,
): Removal[] {
  const ids = (chosen: Removal[]): string[] => chosen.map(({ action }) => action.id);
  const isTrim = ({ action }: Removal): boolean => action.kind === 'trim-skill';
  const helps = memoize((session: Transcript) => {
    const request = requestOf(session);
    const gain =
      predictSaving(request, ids(removals)).chars -
      predictSaving(request, ids(removals.filter((removal) => !isTrim(removal)))).chars;
    return request.listingBudget === null || gain > LISTING_NOISE_CHARS;
  });
  const newestPerProject = [
    ...groupBy(
      history.sessions.filter(({ loadout }) => loadout.kinds.has('skill')),
      ({ project, configDirs }) => `${project} ${configDirs}`,
    ).values(),
  ].flatMap((sessions) => maxBy(sessions, ({ startedAt }) => startedAt) ?? []);
  return removals.filter((removal) => {
    const { item, reaches, action } = removal;
    const listing = isTrim(removal)
      ? newestPerProject.filter((session) => item.loadouts.has(session.loadout) && reaches(session))
      : [];
    return (
      listing.length > 0 &&
      !listing.some((session) => helps(session) && (action.savedChars || requestOf(session).listingBudget !== null))
    );
  });
}

/** The plan rests on all stored history, so a filter changes its dollars and nothing else. */
export async function makePlan(evidence: Evidence): Promise<Plan> {
  const kept = await keptActions(evidence.db);
  const scanIncomplete = isScanIncomplete(evidence);
  const startup = evidence.installations.map((installation) =>
    planRemovals(evidence, installation, kept, scanIncomplete),
  );
  const models = evidence.installations.map((installation) => planModelFixes(evidence, installation, kept));
  // Two config folders can share a project, and with it a file.
  const once = <T>(entries: T[], action: (entry: T) => Action): T[] => [
    ...new Map(
      entries.map((entry) => [JSON.stringify([action(entry).kind, action(entry).target, action(entry).file]), entry]),
    ).values(),
  ];
  const proposed = once(
    startup.flatMap((part) => part.removals),
    ({ action }) => action,
  );
  const modelActions = once(
    models.flatMap(({ actions }) => actions),
    (action) => action,
  );
  assignIds([...proposed.map(({ action }) => action), ...modelActions]);

  const requestOf = memoize((session: Transcript) => firstRequestOf(evidence, session, proposed, true));
  priceRemovals(evidence, proposed, requestOf);
  const futile = futileTrims(evidence, proposed, requestOf);
  const removals = proposed.filter((removal) => !futile.includes(removal));
  return {
    actions: [
      ...ranked(
        removals.map(({ action }) => action),
        ({ savedChars }) => savedChars,
        ({ id }) => id,
      ),
      ...ranked(
        modelActions,
        ({ savedUsd }) => savedUsd,
        ({ id }) => id,
      ),
    ],
    removals,
    held: [
      ...startup.flatMap(({ held }) => held),
      ...futile.map(({ item, action }): Held => ({ item, reason: 'over-budget', evidence: action.evidence })),
    ],
    modelNotes: models.flatMap(({ notes }) => notes),
  };
}
