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
  const folded = new Map<string, Part>();
  for (const part of parts) {
    const [kind, name, chars, late] = part;
    const key = `${kind} ${name}`;
    const known = folded.get(key);
    if (!known || late < known[3] || (late === known[3] && chars > known[2])) folded.set(key, part);
  }
  return [...folded.values()];
}

export function parseParts(json: string | null): Part[] {
  return json === null ? [] : (JSON.parse(json) as Part[]);
}
