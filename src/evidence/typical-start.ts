import { charsPerToken } from '../catalog/models.ts';
import type { LoadedPart } from '../gather/startup-parts.ts';
import { median, memoize, sum } from '../support/collections.ts';
import { isFresh, type Loadout, type Transcript } from './transcript.ts';

/** A first request: the setup of `transcript`, with a first message. */
export interface Start {
  transcript: Transcript;
  parts: readonly LoadedPart[];
  promptChars: number;
  /** Null for a conversation that made no fresh first request. */
  tokens: number | null;
  /** Otherwise its total is another session's, corrected for how the setup has changed since. */
  isMeasured: boolean;
}

const RECENT = { messages: 20, totals: 5 };
/** How far above the median a first message, or a total with the same setup, is no longer typical. */
const UNUSUAL = { messageChars: 2500, totalShare: 1.1 };

/** Reminders hold what a first message brings along, such as a file that it mentions. */
const comesWithMessage = ({ kind }: LoadedPart): boolean => kind === 'reminder';

const sizesOf = memoize(({ parts }: Loadout) => {
  const first = parts.filter(({ late }) => !late);
  const setup = first.filter((part) => !comesWithMessage(part));
  return {
    setup: setup.map(({ name, chars }) => `${name} ${chars}`).join(),
    setupChars: sum(setup, ({ chars }) => chars),
    messageChars: sum(first.filter(comesWithMessage), ({ chars }) => chars),
  };
});

export function startOf(transcript: Transcript): Start {
  const { loadout, promptChars, startupTokens } = transcript;
  return { transcript, parts: loadout.parts, promptChars, tokens: startupTokens, isMeasured: true };
}

/** Today's setup with a typical first message, from like conversations, oldest first. Undefined if none was fresh. */
export function typicalStart(conversations: readonly Transcript[]): Start | undefined {
  const fresh = conversations.filter(isFresh).slice(-RECENT.messages);
  const newest = fresh.at(-1);
  if (!newest) return undefined;
  const messageChars = ({ promptChars, loadout }: Transcript): number => promptChars + sizesOf(loadout).messageChars;
  const longest = (median(fresh.map(messageChars)) ?? 0) + UNUSUAL.messageChars;
  const typical = fresh.filter(
    (one) => one.firstModel.label === newest.firstModel.label && messageChars(one) <= longest,
  );
  const alike = typical
    .filter(
      ({ loadout, version }) => version === newest.version && sizesOf(loadout).setup === sizesOf(newest.loadout).setup,
    )
    .slice(-RECENT.totals);
  // Older clients record no size for what a message brought along, so only the total shows it.
  const largest = (median(alike.map(({ startupTokens }) => startupTokens ?? 0)) ?? 0) * UNUSUAL.totalShare;
  const measured = alike.findLast(({ startupTokens }) => (startupTokens ?? 0) <= largest);
  const earlier = typical.at(-1);
  if (measured || !earlier) return startOf(measured ?? newest);

  const grownChars = sizesOf(newest.loadout).setupChars - sizesOf(earlier.loadout).setupChars;
  return {
    transcript: newest,
    parts: [
      ...newest.loadout.parts.filter((part) => !comesWithMessage(part)),
      ...earlier.loadout.parts.filter(comesWithMessage),
    ],
    promptChars: earlier.promptChars,
    tokens: Math.max(1, Math.round((earlier.startupTokens ?? 0) + grownChars / charsPerToken(newest.firstModel).prose)),
    isMeasured: false,
  };
}
