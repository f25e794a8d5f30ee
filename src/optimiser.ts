import { setFlagsFromString } from 'node:v8';

/**
 * For long work: inlining costs V8's optimiser more than it wins back within one run, on cores that the run needs.
 * A change of flags voids the compiled code that Node and this program ship, so call it once all is loaded.
 */
export function stopInlining(): void {
  setFlagsFromString('--no-turbo-inlining');
}
