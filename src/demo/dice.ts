import { digest } from '../support/digest.ts';
import { filler } from './transcript-builder.ts';

/** Chance that is the same for the same seed. */
export function diceFor(seed: string) {
  let drawn = 0;
  const random = (): number => Number.parseInt(digest(`${seed} ${++drawn}`).slice(0, 8), 16) / 2 ** 32;
  return {
    /** From 0 to 1. */
    random,
    pick: <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)] as T,
    times(most: number, step: () => void): void {
      for (let left = Math.ceil(random() * most); left > 0; left -= 1) step();
    },
    /** A tool's result: mostly small, now and then several times the typical size. */
    output: (typicalChars: number): string => filler('', Math.round(typicalChars * (0.1 + random() ** 4 * 6))),
  };
}
