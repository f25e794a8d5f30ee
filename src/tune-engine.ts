import { setFlagsFromString } from 'node:v8';

/** The optimiser's costly steps. Within one run they take more time than they win back. */
const OPTIMISATIONS = ['inlining', 'inline-array-builtins', 'loop-peeling', 'load-elimination', 'escape'];

/**
 * For long work. V8's helper threads are given less to optimise, and collect garbage in parallel only if a core is free.
 * A change of flags voids the compiled code that Node and this program ship, so call it once all is loaded.
 * Each of these only skips a step. Changing a flag that a job under way relies on, such as a limit on inlining, can crash V8.
 */
export function tuneEngine({ coresAreBusy }: { coresAreBusy: boolean }): void {
  const collector = coresAreBusy ? '--no-parallel-scavenge' : '--parallel-scavenge';
  setFlagsFromString([...OPTIMISATIONS.map((step) => `--no-turbo-${step}`), collector].join(' '));
}
