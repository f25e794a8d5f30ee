import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../package-file.ts';
import { type ReadResult, readJobs, type SharedJobs, UNWRITTEN_RESULTS } from './jobs.ts';
import type { ReadJob, ReadOptions } from './read-transcript.ts';

/** Reads the jobs on `threads` threads, this one among them. One file's batches come in order. */
export async function* readInParallel(
  jobs: ReadJob[],
  threads: number,
  options?: ReadOptions,
): AsyncGenerator<ReadResult> {
  const shared: SharedJobs = { jobs, counters: new Int32Array(new SharedArrayBuffer(8)) };
  // Inlining costs the optimiser more than it wins back within one ingest, on cores that the readers need.
  if (threads > 1) (await import('node:v8')).setFlagsFromString('--no-turbo-inlining');
  const inbox: ReadResult[] = [];
  const failures: unknown[] = [];
  let running = threads - 1;
  let wake = (): void => {};
  const workers = Array.from({ length: running }, () =>
    new Worker(packageFile('dist/worker.js'), { workerData: shared })
      .on('message', (result: ReadResult) => {
        inbox.push(result);
        wake();
      })
      .on('error', (error) => failures.push(error))
      .on('exit', () => {
        running -= 1;
        wake();
      }),
  );

  function* takeInbox(): Generator<ReadResult> {
    if (failures.length > 0) throw failures[0];
    for (let result = inbox.shift(); result; result = inbox.shift()) {
      Atomics.sub(shared.counters, UNWRITTEN_RESULTS, 1);
      Atomics.notify(shared.counters, UNWRITTEN_RESULTS);
      yield result;
    }
  }

  try {
    for (const result of readJobs(shared, options)) {
      yield result;
      if (running > 0) await setImmediate();
      yield* takeInbox();
    }
    while (running > 0) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      yield* takeInbox();
    }
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
