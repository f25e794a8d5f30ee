/** An entry is `- name: description`. The description may be left out, and another name may follow in brackets. */
const END_OF_NAME = /: |:?\r?$| \(/g;
const PLAIN_NAME = /^[\p{L}\p{N}_:./@-]+$/u;

function nameOn(line: string, known: ReadonlySet<string>): string | undefined {
  if (!line.startsWith('- ')) return undefined;
  const candidates = [...line.matchAll(END_OF_NAME)].map(({ index }) => line.slice('- '.length, index));
  if (known.size > 0) return candidates.findLast((name) => known.has(name));
  return PLAIN_NAME.test(candidates[0] ?? '') ? candidates[0] : undefined;
}

/**
 * The size of each skill's entry. Entries span lines, and a description may hold a list of its own, so the recorded
 * `names` decide where one starts, if the client gave any.
 */
export function listedSkills(listing: string, names: readonly string[]): Map<string, number> {
  const known = new Set(names);
  const entries = new Map<string, number>();
  let current: string | undefined;
  for (const line of listing.split('\n')) {
    const name = nameOn(line, known);
    if (name !== undefined && !entries.has(name)) current = name;
    if (current !== undefined) entries.set(current, (entries.get(current) ?? -1) + 1 + line.length);
  }
  return entries;
}
