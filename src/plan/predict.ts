import { sum } from '../support/collections.ts';
import type { PartKind } from '../transcript/facts.ts';
import { SEPARATOR_CHARS } from '../transcript/parts.ts';

/** A part of a first request, with the actions that would cut it. The report's script predicts from these too. */
export interface PlannedPart {
  kind: PartKind | 'prompt' | 'unexplained';
  name: string;
  chars: number | null;
  tokens: number;
  removedBy?: string[];
  /** For a skill: the actions that leave only its name, and its size as a name and with its whole description. */
  trimmedBy?: string[];
  nameChars?: number;
  fullChars?: number;
  /** For a skill: its claim to room in a listing that is over budget. */
  priority?: number;
}

export interface PlannedStartup {
  parts: PlannedPart[];
  /** Set while the skill listing is over its budget, where room that is freed goes to other descriptions. */
  listingBudget: number | null;
}

/** Bundled skills are never shortened. The others get room by their use, and then in the order of the listing. */
export const PRIORITY = { bundled: 3, usedAndDescribed: 2, used: 1, unused: 0 };

/** The headings that go when nothing is left under them. */
const HEADINGS: Partial<Record<string, PartKind>> = { mcp_instructions_delta: 'mcp-instructions' };

/** The client adds each description that still fits. */
function fitListing(
  skills: PlannedPart[],
  budget: number,
  isTrimmed: (part: PlannedPart) => boolean,
): Map<PlannedPart, number> {
  const least = (skill: PlannedPart): number =>
    (skill.priority === PRIORITY.bundled && !isTrimmed(skill) ? skill.chars : skill.nameChars) ?? 0;
  const sizes = new Map(skills.map((skill) => [skill, least(skill)]));
  let room = budget - sum(skills, (skill) => least(skill) + 1) + 1;
  for (const skill of skills.toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0))) {
    const extra = (skill.fullChars ?? 0) - least(skill);
    if (isTrimmed(skill) || extra > room) continue;
    sizes.set(skill, least(skill) + extra);
    room -= extra;
  }
  return sizes;
}

export interface Saving {
  chars: number;
  tokens: number;
}

/** Picks the parts that an action on a subagent's tools takes out. */
export type Cuts = (part: Pick<PlannedPart, 'kind' | 'name'>) => boolean;

/** What the chosen actions together take off each part. It is negative for a description that gains room. */
export function savingsByPart(
  { parts, listingBudget }: PlannedStartup,
  chosen: ReadonlySet<string>,
  alsoCut?: Cuts,
): Saving[] {
  const isChosen = (ids: string[] | undefined): boolean => ids?.some((id) => chosen.has(id)) ?? false;
  const isTrimmed = (part: PlannedPart): boolean => isChosen(part.trimmedBy);
  const isRemoved = (part: PlannedPart): boolean => isChosen(part.removedBy) || (alsoCut?.(part) ?? false);
  const left = parts.filter((part) => !isRemoved(part));
  const skills = left.filter(({ kind }) => kind === 'skill');
  const listingChanges = parts.some((part) => part.kind === 'skill' && (isTrimmed(part) || isRemoved(part)));
  const fitted = listingBudget !== null && listingChanges ? fitListing(skills, listingBudget, isTrimmed) : undefined;
  const proseRate = sum(skills, ({ tokens }) => tokens) / (sum(skills, ({ chars }) => chars) || 1);

  return parts.map((part) => {
    const before = part.chars ?? 0;
    const under = part.kind === 'reminder' && Object.hasOwn(HEADINGS, part.name) ? HEADINGS[part.name] : undefined;
    const isEmptied =
      under !== undefined && parts.some(({ kind }) => kind === under) && !left.some(({ kind }) => kind === under);
    if (isRemoved(part) || isEmptied)
      return { chars: before + (SEPARATOR_CHARS[part.kind as PartKind] ?? 0), tokens: part.tokens };
    const chars = before - (fitted?.get(part) ?? (isTrimmed(part) ? (part.nameChars ?? before) : before));
    return { chars, tokens: chars * proseRate };
  });
}

export function predictSaving(startup: PlannedStartup, chosen: Iterable<string>, alsoCut?: Cuts): Saving {
  const savings = savingsByPart(startup, new Set(chosen), alsoCut);
  return { chars: sum(savings, ({ chars }) => chars), tokens: Math.round(sum(savings, ({ tokens }) => tokens)) };
}
