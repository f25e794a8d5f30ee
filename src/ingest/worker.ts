import { type MessagePort, workerData } from 'node:worker_threads';
import { tuneEngine } from '../tune-engine.ts';
import { type ListEnd, type ReadResult, readJobs, type SharedJobs, UNWRITTEN_PARCELS } from './jobs.ts';

export interface WorkerInput {
  shared: SharedJobs;
  from: ListEnd;
  port: MessagePort;
}

/** Results travel together, since a message costs as much as a small file does. */
export interface Parcel {
  results: ReadResult[];
  isLast: boolean;
}

/** What waits longer to be sent outlives the young heap, and is copied. */
const PARCEL_MS = 2;
/** Reading can outrun the one writer, and what waits for it takes memory. */
const MAX_UNWRITTEN_PARCELS = 160;

const { shared, from, port }: WorkerInput = workerData;
let results: ReadResult[] = [];
let sendAt = 0;

function send(isLast: boolean): void {
  port.postMessage({ results, isLast } satisfies Parcel);
  const unwritten = Atomics.add(shared.counters, UNWRITTEN_PARCELS, 1) + 1;
  if (unwritten > MAX_UNWRITTEN_PARCELS) Atomics.wait(shared.counters, UNWRITTEN_PARCELS, unwritten);
  results = [];
  sendAt = performance.now() + PARCEL_MS;
}

tuneEngine();
for (const result of readJobs(shared, from)) {
  results.push(result);
  if (performance.now() >= sendAt) send(false);
}
send(true);
