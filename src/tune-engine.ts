import { setFlagsFromString } from 'node:v8';

/**
 * For long work. V8's helper threads run on cores that the work needs: within one run, inlining costs more than it wins
 * back, and collecting garbage in parallel only waits for them.
 * A change of flags voids the compiled code that Node and this program ship, so call it once all is loaded.
 */
export function tuneEngine(): void {
  setFlagsFromString('--no-turbo-inlining --no-parallel-scavenge');
}
