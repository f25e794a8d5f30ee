import type { Part } from './facts.ts';

/** Every text part is stored without the line breaks that set it apart from the next one. */
export const SEPARATOR_CHARS: Partial<Record<Part[0], number>> = {
  deferred: 1,
  skill: 1,
  agent: 1,
  'mcp-instructions': 2,
};

/** Of two sightings of one part, the one in the first request counts, else the larger. Order never matters. */
export function foldParts(parts: readonly Part[]): Part[] {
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

export function parseParts(json: string | null): Part[] {
  return json === null ? [] : (JSON.parse(json) as Part[]);
}
