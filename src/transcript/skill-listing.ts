/** `- name: description`. The description may be left out, and another name may follow the first in brackets. */
const ENTRY = /^- (.+?)(?:: |:?$)/;
const ALIAS = / \(.*/;
const PLAIN_NAME = /^[\p{L}\p{N}_:./@-]+$/u;

function nameOn(line: string, known: ReadonlySet<string>): string | undefined {
  const heading = ENTRY.exec(line)?.[1];
  if (heading === undefined) return undefined;
  const candidates = [heading, heading.replace(ALIAS, '')];
  return candidates.find((name) => (known.size > 0 ? known.has(name) : PLAIN_NAME.test(name)));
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
