import { SKILL_LISTING } from '../catalog/client.ts';
import { charsPerToken } from '../catalog/models.ts';
import type { Evidence } from '../history/evidence.ts';
import type { Item } from '../history/items.ts';
import { isSwitchedOff } from '../history/presence.ts';
import { isFresh, type Transcript } from '../history/transcript.ts';
import type { Ownership } from '../setup/definitions.ts';
import { memoize, sum } from '../support/collections.ts';
import type { Part } from '../transcript/facts.ts';
import { type PlannedPart, type PlannedStartup, PRIORITY } from './predict.ts';
import { cuts, type Removal } from './removals.ts';

export type OwnedPart = PlannedPart & Partial<Ownership> & { source: 'recorded' | 'table' | 'remainder' };

/** One measured first request, split into its parts. */
export interface FirstRequest extends PlannedStartup {
  transcript: Transcript;
  tokens: number;
  parts: OwnedPart[];
}

const LIST_MARK = '- '.length;
const NAME_MARK = ': '.length;

const removalsCutting = memoize((removals: readonly Removal[]) =>
  memoize((item: Item) => removals.filter((removal) => cuts(removal, item))),
);

function priorityOf({ name, owner, uses }: Item, isDescribed: boolean): number {
  if (owner === 'built-in' && !SKILL_LISTING.bundledWithoutPriority.includes(name)) return PRIORITY.bundled;
  if (uses.every(({ how }) => how === 'preloaded')) return PRIORITY.unused;
  return isDescribed ? PRIORITY.usedAndDescribed : PRIORITY.used;
}

/** The budget follows from the context window, which transcripts do not record. A listing that overflows sits just under it. */
function budgetOf(skills: OwnedPart[]): number | null {
  if (!skills.some(({ chars, nameChars, fullChars }) => chars === nameChars && fullChars !== chars)) return null;
  const listed = sum(skills, ({ chars }) => (chars ?? 0) + 1) - 1;
  const smallestLeftOut = Math.min(
    ...skills.map(({ chars, fullChars }) => (fullChars ?? 0) - (chars ?? 0) || Number.POSITIVE_INFINITY),
  );
  return SKILL_LISTING.budgets.find((budget) => budget >= listed && budget - listed < smallestLeftOut) ?? listed;
}

/** Splits a transcript's first request. With `late`, it adds what arrived after it, as later requests carry that too. */
export function firstRequestOf(
  evidence: Evidence,
  transcript: Transcript,
  removals: readonly Removal[],
  late = false,
): FirstRequest {
  const profile = evidence.profileOf(transcript);
  const rates = charsPerToken(transcript.firstModel);

  function describe(part: Part): OwnedPart | undefined {
    const [kind, name, chars] = part;
    const item = evidence.items.ofPart(part);
    const source = kind === 'tool' && transcript.loadout.schemas === 'table' ? 'table' : 'recorded';
    if (item && source === 'table' && isSwitchedOff(item, profile)) return undefined;
    const tokens = chars / (kind === 'tool' ? rates.schema : rates.prose);
    const described: OwnedPart = { kind, name, chars, tokens, source, owner: item?.owner, plugin: item?.plugin };
    if (!item) return described;
    for (const removal of removalsCutting(removals)(item)) {
      const effect = removal.action.kind === 'trim-skill' ? 'trimmedBy' : 'removedBy';
      if (removal.reaches(transcript)) described[effect] = [...(described[effect] ?? []), removal.action.id];
    }
    if (kind !== 'skill') return described;
    const nameChars = Math.min(chars, LIST_MARK + name.length);
    const isCrowdedOut = chars === nameChars && !isSwitchedOff(item, profile);
    const descriptionChars = isCrowdedOut
      ? profile.skills.find((skill) => skill.name === name)?.descriptionChars
      : undefined;
    const fullChars = descriptionChars
      ? chars + NAME_MARK + descriptionChars
      : isCrowdedOut && item.owner === 'built-in'
        ? item.largestChars
        : chars;
    return Object.assign(described, { nameChars, fullChars, priority: priorityOf(item, !isCrowdedOut) });
  }

  const { promptChars } = transcript;
  const parts = transcript.loadout.parts
    .map((part) => (late || !part[3] ? describe(part) : undefined))
    .filter((part) => part !== undefined);
  if (promptChars > 0)
    parts.push({
      kind: 'prompt',
      name: 'first message',
      chars: promptChars,
      tokens: promptChars / rates.prose,
      source: 'recorded',
    });

  // The total is measured and the parts are estimates, so it is the parts that give way.
  const tokens = transcript.startupTokens ?? 0;
  const scale = late ? 1 : Math.min(1, tokens / (sum(parts, (part) => part.tokens) || 1));
  for (const part of parts) part.tokens = Math.floor(part.tokens * scale);
  const remainder = Math.max(0, tokens - sum(parts, (part) => part.tokens));
  parts.push({ kind: 'unexplained', name: 'unexplained', chars: null, tokens: remainder, source: 'remainder' });
  return { transcript, tokens, parts, listingBudget: budgetOf(parts.filter(({ kind }) => kind === 'skill')) };
}

/** Of each group of conversations, the newest that made a fresh first request. */
export function newestFresh<Key>(
  transcripts: readonly Transcript[],
  key: (transcript: Transcript) => Key,
): Map<Key, Transcript> {
  return new Map(transcripts.filter(isFresh).map((transcript) => [key(transcript), transcript]));
}
