import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { packageFile } from '../package-file.ts';
import type { ReadJob, ReadOptions } from '../transcript/read-transcript.ts';
import { newCounters, type ReadResult, readJobs, type SharedJobs, UNWRITTEN_PARCELS } from './jobs.ts';
import type { FactColumns } from './pack.ts';
import type { Parcel, WorkerInput } from './worker.ts';

/** Little outlives a line, and each thread's young heap adds to the peak memory. */
const YOUNG_HEAP_MB = 24;

/** Reads the jobs, which come largest first, on `threads` threads, this one among them. One file's batches come in order. */
export async function* readInParallel(
  jobs: ReadJob[],
  columns: FactColumns,
  threads: number,
  options?: ReadOptions,
): AsyncGenerator<ReadResult> {
  const shared: SharedJobs = { jobs, columns, counters: newCounters() };
  const inbox: Parcel[] = [];
  const failures: unknown[] = [];
  let running = threads - 1;
  let wake = (): void => {};
  const workers = Array.from({ length: running }, (_, index) => {
    // Small files keep other code busy than large ones do. With one thread on them, less is optimised twice.
    const from = index === 0 ? 'end' : 'start';
    const { port1: port, port2: theirs } = new MessageChannel();
    port.on('message', (parcel: Parcel) => {
      inbox.push(parcel);
      wake();
    });
    const thread = new Worker(packageFile('dist/worker.js'), {
      workerData: { shared, from, port: theirs } satisfies WorkerInput,
      transferList: [theirs],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    }).on('error', (error) => {
      failures.push(error);
      wake();
    });
    return { port, thread };
  });

  // While this thread reads, it gives the event loop no turn, and fetches its messages itself.
  function nextParcel(): Parcel | undefined {
    let parcel = inbox.shift();
    for (const { port } of workers) parcel ??= receiveMessageOnPort(port)?.message;
    return parcel;
  }

  function* takeParcels(): Generator<ReadResult> {
    if (failures.length > 0) throw failures[0];
    for (let parcel = nextParcel(); parcel; parcel = nextParcel()) {
      Atomics.sub(shared.counters, UNWRITTEN_PARCELS, 1);
      Atomics.notify(shared.counters, UNWRITTEN_PARCELS);
      if (parcel.isLast) running -= 1;
      yield* parcel.results;
    }
  }

  try {
    for (const result of readJobs(shared, 'start', options)) {
      yield result;
      yield* takeParcels();
    }
    while (running > 0) {
      if (inbox.length + failures.length === 0)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      yield* takeParcels();
    }
  } finally {
    for (const { port, thread } of workers) {
      port.close();
      void thread.terminate();
    }
  }
}
