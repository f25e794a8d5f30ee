import { setFlagsFromString } from 'node:v8';

/**
 * For long work. V8's helper threads run on cores that the work needs: within one run, inlining costs more than it wins
 * back, and collecting garbage in parallel only waits for them.
 * A change of flags voids the compiled code that Node and this program ship, so call it once all is loaded.
 * V8 reads these two once, as a job starts. Changing one that it reads again, such as a limit on inlining, can crash it.
 */
export function tuneEngine(): void {
  setFlagsFromString('--no-turbo-inlining --no-parallel-scavenge');
}
