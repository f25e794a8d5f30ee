import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { distFile } from '../support/dist-file.ts';
import type { ReadJob, ReadOptions } from '../transcript/read-transcript.ts';
import { newCounters, type ReadResult, readJobs, type SharedJobs, UNWRITTEN_PARCELS } from './jobs.ts';
import type { Assignment, Parcel } from './worker.ts';

/** A thread takes about as long to start as this much takes to read. */
const BYTES_PER_THREAD = 24 * 2 ** 20;
const FILE_OVERHEAD_BYTES = 32 * 2 ** 10;
/** They all feed one writer, which does about a sixth of the work. */
const MAX_THREADS = 6;
/** Little outlives a line, and each thread's young heap adds to the peak memory. */
const YOUNG_HEAP_MB = 24;

/** The threads that read transcripts, this one among them. */
export class ReaderPool {
  private readonly workers: { port: MessagePort; thread: Worker }[] = [];
  private readonly inbox: Parcel[] = [];
  private readonly failures: unknown[] = [];
  private readonly maxThreads = Math.min(availableParallelism(), MAX_THREADS);
  private expectedFiles = 0;
  private expectedBytes = 0;
  private finishedWorkers = 0;
  private wake = (): void => {};

  constructor(private readonly fixedThreads?: number) {}

  /** Announces a file. A thread starts as soon as there is work for it, and gets ready while more files are found. */
  expect(bytes: number): void {
    this.expectedFiles += 1;
    this.expectedBytes += bytes + FILE_OVERHEAD_BYTES;
    const useful = Math.min(this.maxThreads, this.expectedFiles, Math.ceil(this.expectedBytes / BYTES_PER_THREAD));
    while (this.workers.length + 1 < (this.fixedThreads ?? useful)) this.startWorker();
  }

  /** Reads the jobs, which come largest first. One file's batches come in order. */
  async *read(jobs: ReadJob[], options?: ReadOptions): AsyncGenerator<ReadResult> {
    const shared: SharedJobs = { jobs, counters: newCounters() };
    // Small files keep other code busy than large ones do. With one thread on them, less is optimised twice.
    for (const [index, { port }] of this.workers.entries())
      port.postMessage({ shared, from: index === 0 ? 'end' : 'start' } satisfies Assignment);
    for (const result of readJobs(shared, 'start', options)) {
      yield result;
      yield* this.takeParcels(shared);
    }
    while (this.finishedWorkers < this.workers.length) {
      if (this.inbox.length + this.failures.length === 0)
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
      yield* this.takeParcels(shared);
    }
  }

  close(): void {
    for (const { port, thread } of this.workers) {
      port.close();
      void thread.terminate();
    }
  }

  private startWorker(): void {
    const { port1: port, port2: theirs } = new MessageChannel();
    port.on('message', (parcel: Parcel) => {
      this.inbox.push(parcel);
      this.wake();
    });
    const thread = new Worker(distFile('worker.js'), {
      workerData: theirs,
      transferList: [theirs],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    }).on('error', (error) => {
      this.failures.push(error);
      this.wake();
    });
    this.workers.push({ port, thread });
  }

  /** While this thread reads, it gives the event loop no turn, and fetches its messages itself. */
  private nextParcel(): Parcel | undefined {
    let parcel = this.inbox.shift();
    for (const { port } of this.workers) parcel ??= receiveMessageOnPort(port)?.message;
    return parcel;
  }

  private *takeParcels({ counters }: SharedJobs): Generator<ReadResult> {
    if (this.failures.length > 0) throw this.failures[0];
    for (let parcel = this.nextParcel(); parcel; parcel = this.nextParcel()) {
      Atomics.sub(counters, UNWRITTEN_PARCELS, 1);
      Atomics.notify(counters, UNWRITTEN_PARCELS);
      if (parcel.isLast) this.finishedWorkers += 1;
      yield* parcel.results;
    }
  }
}
