/* Pieces of the client's own row layout, as sources of regular expressions. */

const { raw } = String;

/** A pattern keeps a stack as it goes, which a longer line could overflow. */
export const MAX_SKIMMED_BYTES = 2 ** 20;

/** Captures an id or a name that reads the same in Latin-1. */
export function name(group: string): string {
  return raw`"(?<${group}>[\w.:@/[\]-]+)"`;
}

export const TEXT = raw`"[^"\\\0-\x1f]*(?:\\["\\/bfnrtu][^"\\\0-\x1f]*)*"`;
const BETWEEN_TEXTS = raw`[\w:,.+-]*`;

function contents(depth: number): string {
  const nested = depth > 0 ? raw`|[{[]${contents(depth - 1)}[}\]]` : '';
  return `${BETWEEN_TEXTS}(?:(?:${TEXT}${nested})${BETWEEN_TEXTS})*`;
}

/** A list with at most `depth` levels inside it. */
export function anyList(depth: number): string {
  return raw`\[${contents(depth)}\]`;
}

/** An object with at most `depth` levels inside it. */
export function anyObject(depth: number): string {
  return raw`\{${contents(depth)}\}`;
}

export const ROW_START = raw`^\{"parentUuid":${name('parent')},(?<before>[^{]*)`;
export const ID_AND_TIME = raw`"uuid":${name('uuid')},"timestamp":"(?<day>\d\d\d\d-\d\d-\d\d)T(?<clock>(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d\d\d)Z"`;

const GROUP_NAME = /(?<=\()\?<(\w+)>/g;

/** A pattern whose groups all have names, and their places in a match. V8 is slow to hand out groups by name. */
export function compile<Group extends string>(...pieces: string[]): [RegExp, Record<Group, number>] {
  const source = pieces.join('');
  const places = Object.fromEntries([...source.matchAll(GROUP_NAME)].map(([, group], index) => [group, index + 1]));
  const numbered = source.replace(GROUP_NAME, '').replace(/\\k<(\w+)>/g, (_, group: string) => `\\${places[group]}`);
  return [new RegExp(numbered), places];
}
