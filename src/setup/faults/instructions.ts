import { sum } from '../../support/collections.ts';
import { readTextOrNothing } from '../../support/read-files.ts';
import { realPathOf } from '../../support/write-whole.ts';

export interface Repeat {
  file: string;
  /** The earlier file that has the same text. */
  sameAs: string;
  chars: number;
  /** Nothing in the file is new. */
  isWhole: boolean;
}

/** Files share headings and stock phrases by chance. */
const LEAST_REPEATED_CHARS = 200;

function paragraphsOf(file: string): string[] {
  const paragraphs = (readTextOrNothing(file) ?? '').split(/\n\s*\n/).map((text) => text.replace(/\s+/g, ' ').trim());
  // A file that is imported twice is sent once.
  return paragraphs.filter((text) => text !== '' && !/^(?:@\S+ ?)+$/.test(text));
}

/** The text that files of instructions repeat from those before them. Links to one file count as that file. */
export function repeatedInstructions(files: readonly string[]): Repeat[] {
  const firstIn = new Map<string, string>();
  return [...Map.groupBy(files, realPathOf).values()].flatMap(([file = '']) => {
    const paragraphs = paragraphsOf(file);
    const bySource = Map.groupBy(paragraphs, (text) => firstIn.get(text));
    for (const text of bySource.get(undefined) ?? []) firstIn.set(text, file);
    return [...bySource].flatMap(([sameAs, repeated]) => {
      const [chars, isWhole] = [sum(repeated, ({ length }) => length), repeated.length === paragraphs.length];
      return sameAs !== undefined && (isWhole || chars >= LEAST_REPEATED_CHARS) ? { file, sameAs, chars, isWhole } : [];
    });
  });
}
