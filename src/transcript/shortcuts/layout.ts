/* Pieces of the client's own row layout, as sources of regular expressions. */

const { raw } = String;

/** Captures an id or a name that reads the same in Latin-1. */
export const NAME = raw`"([\w.:@/[\]-]+)"`;
export const TEXT = raw`"[^"\\\0-\x1f]*(?:\\["\\/bfnrtu][^"\\\0-\x1f]*)*"`;
const BETWEEN_TEXTS = raw`[\w:,.+-]*`;

function contents(depth: number): string {
  const nested = depth > 0 ? raw`|[{[]${contents(depth - 1)}[}\]]` : '';
  return `${BETWEEN_TEXTS}(?:(?:${TEXT}${nested})${BETWEEN_TEXTS})*`;
}

/** An object with at most `depth` levels inside it. */
export function anyObject(depth: number): string {
  return raw`\{${contents(depth)}\}`;
}

/** Captures the parent's id, and the fields between that and the message. */
export const ROW_START = raw`^\{"parentUuid":${NAME},([^{]*)"message":`;
/** Captures the row's id, its day, and its time of day. */
export const ID_AND_TIME = raw`"uuid":${NAME},"timestamp":"(\d\d\d\d-\d\d-\d\d)T((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d\d\d)Z"`;
