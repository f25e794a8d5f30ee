import { errorCode, isMissing } from '../errors.ts';
import type { Unreadable } from '../transcript/find-files.ts';
import { type ReadJob, type ReadOptions, readTranscript } from '../transcript/read-transcript.ts';
import { type FactColumns, type PackedBatch, packBatch } from './pack.ts';

export type ReadResult = PackedBatch | Unreadable;

/** What the threads of one ingest share. */
export interface SharedJobs {
  jobs: ReadJob[];
  columns: FactColumns;
  counters: Int32Array;
}

const NEXT_JOB = 0;
export const UNWRITTEN_PARCELS = 1;

/** Takes jobs until none is left. Any number of threads can do so at once. */
export function* readJobs({ jobs, columns, counters }: SharedJobs, options?: ReadOptions): Generator<ReadResult> {
  for (let job = jobs[Atomics.add(counters, NEXT_JOB, 1)]; job; job = jobs[Atomics.add(counters, NEXT_JOB, 1)]) {
    try {
      for (const batch of readTranscript(job, options)) yield packBatch(batch, columns);
    } catch (error) {
      const reason = errorCode(error);
      if (!reason || !(error instanceof Error && 'syscall' in error)) throw error;
      // The client deletes old transcripts at any moment.
      if (!isMissing(error)) yield { path: job.path, reason };
    }
  }
}
