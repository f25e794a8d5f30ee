/** One change to a text. It holds only what went out and what came in, so it can be stored and shown. */
export interface Splice {
  offset: number;
  removed: string;
  inserted: string;
}

export function applySplice(text: string, { offset, removed, inserted }: Splice): string {
  return text.slice(0, offset) + inserted + text.slice(offset + removed.length);
}

export function reverseSplices(text: string, splices: readonly Splice[]): string {
  return splices.reduceRight(
    (current, { offset, removed, inserted }) => applySplice(current, { offset, removed: inserted, inserted: removed }),
    text,
  );
}

/** The two as one, if the second falls within what the first inserted. */
export function joinSplices(first: Splice, second: Splice): Splice | undefined {
  const offset = second.offset - first.offset;
  if (offset < 0 || offset + second.removed.length > first.inserted.length) return undefined;
  return { ...first, inserted: applySplice(first.inserted, { ...second, offset }) };
}

export function lineEndingOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
