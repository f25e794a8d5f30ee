import { charsPerToken } from '../../catalog/models.ts';
import { couldTell } from '../../evidence/availability.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { isFresh, type Transcript } from '../../evidence/transcript.ts';
import { sum } from '../../support/collections.ts';
import type { Applied } from '../action-kind.ts';
import { type Outcome, TOO_EARLY } from '../outcome.ts';
import type { RemovalRules } from './removal-kind.ts';

/** First requests can be compared only where this is the same. */
export const settingOf = ({ project, firstModel }: Transcript): string => `${project} ${firstModel.label}`;

const fixedTokens = ({ startupTokens, promptChars, firstModel }: Transcript): number =>
  (startupTokens ?? 0) - promptChars / charsPerToken(firstModel).prose;

/** Whether an applied removal shows in the first requests of later sessions. */
export function followUpRemoval(rules: RemovalRules, applied: Applied, { items, isOrdinary }: Evidence): Outcome {
  const item = items.find(rules.itemKind, applied.action.target);
  if (!item) return TOO_EARLY;
  const tells = (session: Transcript): boolean => session.kind === 'session' && isFresh(session) && isOrdinary(session);
  const baselines = new Map(
    applied.before
      .filter((session) => tells(session) && item.loadouts.has(session.loadout))
      .map((session) => [settingOf(session), session]),
  );
  const comparable = applied.after.filter((session) => tells(session) && baselines.has(settingOf(session)));
  // What is only shortened still works, so using it is no attempt.
  const attempts =
    rules.isShortened || applied.after.length === 0
      ? 0
      : sum(item.uses, (use) => (applied.isAfter(use.transcript) ? use.count : 0));
  const after = comparable.at(-1);
  const before = after && baselines.get(settingOf(after));
  if (!after || !before) return { ...TOO_EARLY, attempts };
  const isRecorded = couldTell(item, after) && (item.kind !== 'tool' || after.loadout.schemas === 'recorded');
  const isGone = rules.isShortened?.(item, after) ?? !item.loadouts.has(after.loadout);
  // Where the client does not record what it loaded, the total has to show it.
  const worked = isRecorded
    ? isGone
    : fixedTokens(before) - fixedTokens(after) >= (applied.action.savedTokens ?? 0) / 2;
  return {
    ...TOO_EARLY,
    verdict: worked ? 'worked' : 'no effect',
    samples: comparable.length,
    beforeTokens: before.startupTokens,
    afterTokens: after.startupTokens,
    attempts,
  };
}
