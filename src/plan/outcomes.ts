import { BUILT_IN_AGENTS } from '../catalog/client.ts';
import { charsPerToken, isTopTier } from '../catalog/models.ts';
import type { Evidence } from '../history/evidence.ts';
import type { Item } from '../history/items.ts';
import { couldTell } from '../history/presence.ts';
import { isFresh, type Transcript } from '../history/transcript.ts';
import type { Action } from './action.ts';

type Verdict = 'worked' | 'no effect' | 'too early';
interface Outcome {
  verdict: Verdict;
  samples: number;
  beforeTokens: number | null;
  afterTokens: number | null;
}

export const TOO_EARLY: Outcome = { verdict: 'too early', samples: 0, beforeTokens: null, afterTokens: null };

/** First requests can be compared only where this is the same. */
export const settingOf = ({ project, firstModel, entrypoint }: Transcript, withEntrypoint = false): string =>
  `${project} ${firstModel.label} ${withEntrypoint && entrypoint}`;

/** Whether an applied action shows in the first requests of later sessions. */
export function startupOutcome(action: Action, item: Item, earlier: Transcript[], later: Transcript[]): Outcome {
  const baselines = new Map(
    earlier
      .filter((session) => isFresh(session) && item.loadouts.has(session.loadout))
      .map((session) => [settingOf(session), session]),
  );
  const comparable = later.filter((session) => isFresh(session) && baselines.has(settingOf(session)));
  const after = comparable.at(-1);
  const before = after && baselines.get(settingOf(after));
  if (!after || !before) return TOO_EARLY;
  const fixedTokens = (session: Transcript): number =>
    (session.startupTokens ?? 0) - session.promptChars / charsPerToken(session.firstModel).prose;
  const isRecorded = couldTell(item, after) && (item.kind !== 'tool' || after.loadout.schemas === 'recorded');
  const isGone =
    action.kind === 'trim-skill'
      ? !after.loadout.parts.some(
          ([kind, name, chars]) => kind === 'skill' && name === item.name && chars > `- ${name}`.length,
        )
      : !item.loadouts.has(after.loadout);
  // Where the client does not record what it loaded, the total has to show it.
  const worked = isRecorded ? isGone : fixedTokens(before) - fixedTokens(after) >= (action.savedTokens ?? 0) / 2;
  return {
    verdict: worked ? 'worked' : 'no effect',
    samples: comparable.length,
    beforeTokens: before.startupTokens,
    afterTokens: after.startupTokens,
  };
}

export function modelOutcome(
  { runs }: Evidence,
  action: Action,
  isLater: (transcript: Transcript) => boolean,
): Outcome {
  const affected = runs.filter(({ transcript, type, definition, requestedModel, parentModel }) => {
    const isTarget =
      action.kind === 'pin-model'
        ? definition?.file === action.file
        : !definition?.model && !definition?.saysInherit && !BUILT_IN_AGENTS.get(type)?.ignoresDefault;
    return isTarget && requestedModel === null && parentModel !== null && isTopTier(parentModel) && isLater(transcript);
  });
  const newest = affected.at(-1);
  return newest
    ? { ...TOO_EARLY, verdict: isTopTier(newest.transcript.model) ? 'no effect' : 'worked', samples: affected.length }
    : TOO_EARLY;
}
