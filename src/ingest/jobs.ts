import { errorCode, isMissing } from '../support/errors.ts';
import type { Batch } from '../transcript/facts.ts';
import type { Unreadable } from '../transcript/find-files.ts';
import { type ReadJob, type ReadOptions, readTranscript } from '../transcript/read-transcript.ts';

export type ReadResult = Batch | Unreadable;

/** What the threads of one ingest share. */
export interface SharedJobs {
  jobs: ReadJob[];
  counters: Int32Array;
}

export type ListEnd = 'start' | 'end';

const TAKEN_JOBS = 0;
const TAKEN_FROM = { start: 1, end: 2 };
export const UNWRITTEN_PARCELS = 3;

export function newCounters(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4 * Int32Array.BYTES_PER_ELEMENT));
}

function takeJob({ jobs, counters }: SharedJobs, from: ListEnd): ReadJob | undefined {
  if (Atomics.add(counters, TAKEN_JOBS, 1) >= jobs.length) return undefined;
  const place = Atomics.add(counters, TAKEN_FROM[from], 1);
  return jobs.at(from === 'start' ? place : -1 - place);
}

/** Takes jobs from one end of the list until none is left. Any number of threads can do so at once. */
export function* readJobs(shared: SharedJobs, from: ListEnd, options?: ReadOptions): Generator<ReadResult> {
  for (let job = takeJob(shared, from); job; job = takeJob(shared, from)) {
    try {
      yield* readTranscript(job, options);
    } catch (error) {
      const reason = errorCode(error);
      if (!reason || !(error instanceof Error && 'syscall' in error)) throw error;
      // The client deletes old transcripts at any moment.
      if (!isMissing(error)) yield { path: job.path, reason };
    }
  }
}
