import { type MessagePort, workerData } from 'node:worker_threads';
import { tuneEngine } from '../support/tune-engine.ts';
import { type ListEnd, type ReadResult, readJobs, type SharedJobs, UNWRITTEN_PARCELS } from './jobs.ts';

export interface Assignment {
  shared: SharedJobs;
  from: ListEnd;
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

const port: MessagePort = workerData;

function send(parcel: Parcel, { counters }: SharedJobs): void {
  port.postMessage(parcel);
  const unwritten = Atomics.add(counters, UNWRITTEN_PARCELS, 1) + 1;
  if (unwritten > MAX_UNWRITTEN_PARCELS) Atomics.wait(counters, UNWRITTEN_PARCELS, unwritten);
}

function work({ shared, from }: Assignment): void {
  const results: ReadResult[] = [];
  let sendAt = 0;
  for (const result of readJobs(shared, from)) {
    results.push(result);
    if (performance.now() < sendAt) continue;
    send({ results: results.splice(0), isLast: false }, shared);
    sendAt = performance.now() + PARCEL_MS;
  }
  send({ results, isLast: true }, shared);
}

port.once('message', work);
tuneEngine();
