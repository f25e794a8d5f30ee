import { errorCode, isMissing } from '../errors.ts';
import type { Batch } from './facts.ts';
import type { Unreadable } from './find-files.ts';
import { type ReadJob, type ReadOptions, readTranscript } from './read-transcript.ts';

export type ReadResult = Batch | Unreadable;

/** What the threads of one ingest share. */
export interface SharedJobs {
  jobs: ReadJob[];
  counters: Int32Array;
}

const NEXT_JOB = 0;
export const UNWRITTEN_RESULTS = 1;

/** Takes jobs until none is left. Any number of threads can do so at once. */
export function* readJobs({ jobs, counters }: SharedJobs, options?: ReadOptions): Generator<ReadResult> {
  for (let job = jobs[Atomics.add(counters, NEXT_JOB, 1)]; job; job = jobs[Atomics.add(counters, NEXT_JOB, 1)]) {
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
