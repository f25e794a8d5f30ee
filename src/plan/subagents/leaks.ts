import { clientHas, SUBAGENT_MODEL_VARIABLE } from '../../catalog/client.ts';
import { costOf, isTopTier, type Model, newestOfFamily, parseModel } from '../../catalog/models.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { isRecent } from '../../evidence/history.ts';
import type { Run } from '../../evidence/runs.ts';
import type { RequestGroup } from '../../gather/billing.ts';
import { forcesSubagentModel, variable } from '../../setup/settings.ts';
import { memoize, sumKnown, unique } from '../../support/collections.ts';
import { counted, number } from '../../support/format.ts';
import { type Action, DEFAULT_MODEL } from '../action.ts';
import { type Applied, newAction, type Planning, type Proposal } from '../action-kind.ts';
import { shortfallOf } from '../enough-history.ts';
import { type Outcome, TOO_EARLY } from '../outcome.ts';

export const MIN_LEAKS = 5;
/** Below this share of leaks, an agent's work is mostly of a kind that may need the stronger model. */
const MIN_LEAK_SHARE = 1 / 3;

export const cheaperModels = memoize(({ history }: Evidence): { sonnet: Model; haiku: Model } => {
  const seen = unique(
    history.transcripts.filter(({ endedAt }) => isRecent(history, endedAt)).map(({ model }) => model),
  );
  return { sonnet: newestOfFamily(DEFAULT_MODEL, seen), haiku: newestOfFamily('haiku', seen) };
});

/** What the top-tier requests cost, or would have cost on `model`. An advisor is no part of it. */
function topTierCost(groups: readonly RequestGroup[], model?: Model): number | null {
  return sumKnown(groups, (group) => {
    const served = parseModel(group.model);
    // An unpriced model is left out on both sides, so that the two figures cover the same tokens.
    return group.side || !isTopTier(served) || costOf(group, served) === null ? null : costOf(group, model ?? served);
  });
}

/** The same for some runs, in the period. */
export function leakedCost(runs: readonly Run[], model?: Model): number | null {
  return sumKnown(runs, ({ transcript }) => topTierCost(transcript.shownRequests, model));
}

export function savedOn(model: Model, leaks: readonly Run[]): number | null {
  const cost = leakedCost(leaks);
  return cost === null ? null : cost - (leakedCost(leaks, model) ?? 0);
}

/** Recent runs on a top-tier model that nothing chose for them. */
export function inheritingRuns({ runs, evidence }: Planning): Run[] {
  return runs.filter(
    ({ transcript, cause, definition }) =>
      cause === 'inherited' &&
      isTopTier(transcript.model) &&
      !definition?.model &&
      isRecent(evidence.history, transcript.startedAt),
  );
}

/** How the variable that sets subagents' model stands. Where it does not leave pins standing, it beats them. */
export function defaultModelState({ installation: { everywhere }, version }: Planning) {
  const isForced = forcesSubagentModel(everywhere, version);
  return {
    isSet: variable(everywhere.settings, SUBAGENT_MODEL_VARIABLE) !== '',
    isForced,
    leavesPins: clientHas(version, 'subagentModelIsDefault') && !isForced,
  };
}

/** Proposes to move some inheriting runs to the cheaper model, if enough of them leak. Only the leaks count as saved. */
export function proposeMove(
  planning: Planning,
  runs: readonly Run[],
  fields: Pick<Action, 'kind' | 'target' | 'file' | 'project' | 'loses'>,
): Proposal[] {
  const leaks = runs.filter(({ leak }) => leak);
  if (leaks.length === 0 || leaks.length < runs.length * MIN_LEAK_SHARE || planning.isKept(fields)) return [];
  const { sonnet, haiku } = cheaperModels(planning.evidence);
  // An older Sonnet reads its cache at a higher price than a newer Opus.
  const groups = leaks.flatMap(({ transcript }) => transcript.requests);
  if ((topTierCost(groups, sonnet) ?? 0) > (topTierCost(groups) ?? 0)) return [];
  const moved = new Set(leaks.map(({ transcript }) => transcript));
  const action = newAction(planning, {
    ...fields,
    evidence: `${number(leaks.length)} of ${counted(runs.length, 'run')} that inherited a top-tier model did only file and shell work`,
    savedUsd: savedOn(sonnet, leaks),
    savedUsdWithHaiku: savedOn(haiku, leaks),
    basis: 'modelled',
  });
  return [
    { action, reaches: (run) => moved.has(run), movesTo: sonnet, lacks: shortfallOf([...moved], MIN_LEAKS, 'run', 0) },
  ];
}

/** Goes by the newest later run that would have inherited a top-tier model. */
export function followUpMove({ isAfter }: Applied, runs: readonly Run[]): Outcome {
  const later = runs.filter(
    ({ transcript, requestedModel, parentModel }) =>
      requestedModel === null &&
      parentModel !== null &&
      isTopTier(parentModel) &&
      transcript.model.family !== 'unknown' &&
      isAfter(transcript),
  );
  const newest = later.at(-1);
  return newest
    ? { ...TOO_EARLY, verdict: isTopTier(newest.transcript.model) ? 'no effect' : 'worked', samples: later.length }
    : TOO_EARLY;
}
