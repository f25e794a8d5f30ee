import { SKILL_LISTING } from '../catalog/client.ts';
import { charsPerToken, schemaCharsPerToken } from '../catalog/models.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Item } from '../evidence/items.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import { isSchema, type Transcript } from '../evidence/transcript.ts';
import type { Start } from '../evidence/typical-start.ts';
import type { LoadedPart } from '../gather/startup-parts.ts';
import type { Ownership } from '../setup/definitions.ts';
import type { Profile } from '../setup/inventory.ts';
import { sum } from '../support/collections.ts';
import { type PlannedPart, type PlannedStartup, PRIORITY } from './predict.ts';
import { decisionsCutting } from './removal/cuts.ts';

export type OwnedPart = PlannedPart & Partial<Ownership> & { source: 'recorded' | 'table' | 'remainder' };

/** One first request, split into its parts. Each names every decision that would cut it, proposed or not. */
export interface FirstRequest extends PlannedStartup {
  transcript: Transcript;
  tokens: number;
  parts: OwnedPart[];
}

const LIST_MARK = '- '.length;
const NAME_MARK = ': '.length;

function priorityOf({ name, owner, uses }: Item, isDescribed: boolean): number {
  if (owner === 'built-in' && !SKILL_LISTING.bundledWithoutPriority.includes(name)) return PRIORITY.bundled;
  if (uses.every(({ how }) => how === 'preloaded')) return PRIORITY.unused;
  return isDescribed ? PRIORITY.usedAndDescribed : PRIORITY.used;
}

/** A skill's size as a name and in full, and its claim to room in the listing. */
function listingOf({ name, chars }: LoadedPart, item: Item, profile: Profile): Partial<PlannedPart> {
  const nameChars = Math.min(chars, LIST_MARK + name.length);
  const isCrowdedOut = chars === nameChars && !isSwitchedOff(item, profile);
  const priority = priorityOf(item, !isCrowdedOut);
  if (!isCrowdedOut) return { nameChars, fullChars: chars, priority };
  const descriptionChars = profile.skills.find((skill) => skill.name === name)?.descriptionChars;
  const fullChars = descriptionChars
    ? chars + NAME_MARK + descriptionChars
    : item.owner === 'built-in'
      ? item.largestChars
      : chars;
  return { nameChars, fullChars, priority };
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

/** Splits a first request. With `late`, it adds what arrived after it, as later requests carry that too. */
export function firstRequestOf(evidence: Evidence, start: Start, late = false): FirstRequest {
  const { transcript, promptChars } = start;
  const { firstModel, loadout } = transcript;
  const profile = evidence.profileOf(transcript);
  const { prose } = charsPerToken(firstModel);

  function describe(part: LoadedPart): OwnedPart[] {
    const { kind, name, chars } = part;
    const item = evidence.items.ofPart(part);
    const source = kind === 'tool' && loadout.schemas === 'table' ? 'table' : 'recorded';
    if (item && source === 'table' && isSwitchedOff(item, profile)) return [];
    const tokens = chars / (isSchema(part) ? schemaCharsPerToken(firstModel, name) : prose);
    const described: OwnedPart = { kind, name, chars, tokens, source, owner: item?.owner, plugin: item?.plugin };
    return [
      Object.assign(
        described,
        item && decisionsCutting(item),
        item?.kind === 'skill' && listingOf(part, item, profile),
      ),
    ];
  }

  const parts = start.parts.filter((part) => !part.late).flatMap(describe);
  if (promptChars > 0)
    parts.push({
      kind: 'prompt',
      name: 'first message',
      chars: promptChars,
      tokens: promptChars / prose,
      source: 'recorded',
    });

  // The total is measured and the parts are estimates, so it is the parts that give way.
  const estimated = sum(parts, (part) => part.tokens);
  const tokens = start.tokens ?? Math.ceil(estimated);
  const scale = Math.min(1, tokens / (estimated || 1));
  const remainder = Math.max(0, tokens - sum(parts, (part) => Math.floor(part.tokens * scale)));
  if (late) parts.push(...start.parts.filter((part) => part.late).flatMap(describe));
  for (const part of parts) part.tokens = Math.floor(part.tokens * scale);
  parts.push({ kind: 'unexplained', name: 'unexplained', chars: null, tokens: remainder, source: 'remainder' });
  return { transcript, tokens, parts, listingBudget: budgetOf(parts.filter(({ kind }) => kind === 'skill')) };
}
