import { digest } from '../support/digest.ts';
import type { Part, StoredParts } from './facts.ts';

/** Of two sightings of one part, the one in the first request counts, else the larger. Order never matters. */
function foldParts(parts: readonly Part[]): Part[] {
  const folded: Part[] = [];
  // By kind, then by name: joining the two into a key would take longer than all the rest.
  const places: Partial<Record<Part[0], Map<string, number>>> = {};
  for (const part of parts) {
    const ofKind = places[part[0]] ?? new Map<string, number>();
    places[part[0]] = ofKind;
    const place = ofKind.get(part[1]) ?? folded.length;
    const known = folded[place];
    if (!known) ofKind.set(part[1], place);
    if (!known || part[3] < known[3] || (part[3] === known[3] && part[2] > known[2])) folded[place] = part;
  }
  return folded;
}

const REMEMBERED_STARTUPS = 32;
const remembered: { list: readonly Part[]; stored: StoredParts }[] = [];

function isSamePart(a: Part, b: Part | undefined): boolean {
  return a === b || (a[0] === b?.[0] && a[1] === b[1] && a[2] === b[2] && a[3] === b[3]);
}

/** Folds a list and writes it out. Most conversations start as a recent one did, and so share its work. */
export function storedParts(list: readonly Part[]): StoredParts {
  const known = remembered.find(
    (other) => other.list.length === list.length && other.list.every((part, index) => isSamePart(part, list[index])),
  );
  if (known) return known.stored;
  const parts = JSON.stringify(foldParts(list));
  const stored = { parts, digest: digest(parts) };
  if (remembered.unshift({ list, stored }) > REMEMBERED_STARTUPS) remembered.pop();
  return stored;
}

export function parseParts(json: string | null): Part[] {
  return json === null ? [] : (JSON.parse(json) as Part[]);
}
