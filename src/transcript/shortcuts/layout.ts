import { isObject, parseJson } from '../../json.ts';

/*
 * Pieces of the client's own row layout, as patterns. They are matched against a line's bytes read as Latin-1, which
 * is a plain copy, so what they capture is either ASCII or goes through `parsePiece`.
 */

const { raw } = String;

export const ID = raw`"([\w.:@/[\]-]+)"`;
export const TEXT = raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const BETWEEN_TEXTS = raw`[\w:,.+-]*`;

function contents(depth: number): string {
  const nested = depth > 0 ? raw`|[{[]${contents(depth - 1)}[}\]]` : '';
  return `${BETWEEN_TEXTS}(?:(?:${TEXT}${nested})${BETWEEN_TEXTS})*`;
}

/** An object with at most `depth` levels inside it. */
export const anyObject = (depth: number): string => raw`\{${contents(depth)}\}`;

/** Captures the parent's id, and the fields before the message. */
export const ROW_START = raw`^\{"parentUuid":${ID},([^{]*)"message":`;
export const ID_AND_TIME = `"uuid":${ID},"timestamp":${ID}`;

export function parsePiece(latin1: string): unknown {
  return parseJson(/[^\0-\x7f]/.test(latin1) ? Buffer.from(latin1, 'latin1').toString() : latin1);
}

/** The fields that one row after another repeats: the folder, the session, the version and so on. */
export class Envelope {
  private before = '';
  private between = '';
  private after = '';
  private row: Record<string, unknown> | undefined;

  /** The row for the caller to complete, valid until the next call. Each text is a run of whole fields. */
  open(before: string, between: string, after: string): Record<string, unknown> | undefined {
    if (after !== this.after || before !== this.before || between !== this.between) {
      const row = parsePiece(`{"parentUuid":0,"uuid":0,"timestamp":0,"requestId":0,${before}${between}"message":0${after}`);
      this.row = isObject(row) ? row : undefined;
      [this.before, this.between, this.after] = [before, between, after];
    }
    return this.row;
  }
}
