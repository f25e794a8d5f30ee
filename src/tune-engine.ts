import { setFlagsFromString } from 'node:v8';

/** The optimiser's costly steps. Within one run they take more time than they win back. */
const COSTLY_STEPS = ['inlining', 'inline-array-builtins', 'loop-peeling', 'load-elimination', 'escape'];
/** From Node 24 there is a second, quicker optimiser, whose code is good enough. */
const hasMaglev = Boolean(Reflect.get(process.config.variables, 'v8_enable_maglev'));
const LESS_OPTIMISING = hasMaglev ? ['--no-turbofan'] : COSTLY_STEPS.map((step) => `--no-turbo-${step}`);

const FLAGS = {
  // The readers need every core, so none is free to collect garbage in parallel.
  reading: ['--no-parallel-scavenge'],
  // An audit's long functions have had their turn by the time that they are optimised.
  auditing: ['--parallel-scavenge', '--max-optimized-bytecode-size=200'],
};

/**
 * For long work. A change of flags voids the compiled code that Node and this program ship, so call it once all is loaded.
 * No job under way relies on one of these. Changing a flag that one does rely on, such as a limit on inlining, can crash V8.
 */
export function tuneEngine(work: keyof typeof FLAGS): void {
  setFlagsFromString([...LESS_OPTIMISING, ...FLAGS[work]].join(' '));
}
