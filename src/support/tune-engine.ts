import { setFlagsFromString } from 'node:v8';

/** In a run of seconds, inlining takes the optimiser more time than it wins back. The flag holds for all threads. */
export function tuneEngine(): void {
  setFlagsFromString('--no-turbo-inlining');
}
