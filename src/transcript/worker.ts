import { parentPort, workerData } from 'node:worker_threads';
import { readJobs, type SharedJobs, UNWRITTEN_RESULTS } from './jobs.ts';

/** Reading can outrun the one writer, and what waits for it takes memory. */
const MAX_UNWRITTEN_RESULTS = 64;

const shared: SharedJobs = workerData;
for (const result of readJobs(shared)) {
  parentPort?.postMessage(result);
  const unwritten = Atomics.add(shared.counters, UNWRITTEN_RESULTS, 1) + 1;
  if (unwritten > MAX_UNWRITTEN_RESULTS) Atomics.wait(shared.counters, UNWRITTEN_RESULTS, unwritten);
}
