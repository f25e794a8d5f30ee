import { availableParallelism } from 'node:os';
import { sum } from '../collections.ts';
import { parameter, type Store } from '../store/database.ts';
import { type Forgotten, loadForgotten } from '../store/forget.ts';
import { settleOwners } from '../store/owners.ts';
import { renewActivity } from '../store/renew-activity.ts';
import { READER_VERSION } from '../transcript/facts.ts';
import { findTranscripts, type TranscriptFile, type Unreadable } from '../transcript/find-files.ts';
import type { ReadJob, ReadOptions } from '../transcript/read-transcript.ts';
import { readInParallel } from './pool.ts';
import { BatchWriter, sizeIn, stampOf } from './writer.ts';

export interface IngestOptions {
  configDirs: readonly string[];
  projectOf: (cwd: string) => string;
  onProgress?: (filesDone: number, files: number) => void;
  threads?: number;
  read?: ReadOptions;
}

export interface IngestSummary {
  filesFound: number;
  filesRead: number;
  unreadable: Unreadable[];
  /** How long before this run something was last stored; null on a first run, or if nothing is new. */
  msSinceLastIngest: number | null;
}

/** A thread takes about as long to start as this much takes to read. */
const BYTES_PER_THREAD = 24 * 2 ** 20;
const FILE_OVERHEAD_BYTES = 32 * 2 ** 10;
/** They all feed one writer, which does about a sixth of the work. */
const MAX_THREADS = 6;
/** The first commit comes early, so that a run that is always cut short, as a hook may be, still gets on. */
const COMMIT_AFTER_MS = { first: 400, later: 3000 };

interface Pending {
  file: TranscriptFile;
  job: ReadJob;
  bytes: number;
}

async function findPending(store: Store, files: TranscriptFile[], forgotten: Forgotten): Promise<Pending[]> {
  const { db } = store;
  const current = db.selectFrom('files').where('readerVersion', '=', READER_VERSION);
  const stamps = new Map((await current.select(['path', 'stamp']).execute()).map(({ path, stamp }) => [path, stamp]));
  const findCheckpoint = store.prepare(
    db
      .selectFrom('files')
      .innerJoin('readerStates', 'fileId', 'id')
      .select(['offset', 'line', 'fingerprint', 'state'])
      .where('path', '=', parameter<string>()),
  );
  return files
    .filter((file) => stamps.get(file.path) !== stampOf(file) && !forgotten('file', file.path))
    .map((file) => {
      // A file that changed without growing was edited in place.
      const grew = stamps.has(file.path) && file.size > sizeIn(stamps.get(file.path));
      const checkpoint = (grew && findCheckpoint.get(file.path)) || null;
      return {
        file,
        job: { path: file.path, hasMeta: file.hasMeta, checkpoint },
        bytes: file.size - (checkpoint?.offset ?? 0),
      };
    })
    .sort((a, b) => b.bytes - a.bytes);
}

function threadsFor(pending: Pending[]): number {
  const bytes = sum(pending, ({ bytes }) => bytes + FILE_OVERHEAD_BYTES);
  return Math.min(availableParallelism(), MAX_THREADS, pending.length, Math.ceil(bytes / BYTES_PER_THREAD));
}

/** Stores what is new in the config folders. Facts and checkpoints commit together, so it can stop anywhere. */
export async function ingest(store: Store, options: IngestOptions): Promise<IngestSummary> {
  const { db } = store;
  const { files, unreadable } = findTranscripts(options.configDirs);
  const forgotten = await loadForgotten(db);
  const pending = await store.read(() => findPending(store, files, forgotten));
  const summary: IngestSummary = { filesFound: files.length, filesRead: 0, unreadable, msSinceLastIngest: null };
  if (pending.length === 0) return summary;

  const last = await db.selectFrom('properties').select('value').where('name', '=', 'lastIngestAt').executeTakeFirst();
  summary.msSinceLastIngest = last ? Date.now() - Number(last.value) : null;
  store.trustIfSealed(Number(last?.value));
  // Whole seconds, which every file system can keep.
  const now = Math.floor(Date.now() / 1000) * 1000;
  const filesByPath = new Map(pending.map(({ file }) => [file.path, file]));
  const writer = new BatchWriter(store, options.projectOf, forgotten);
  const results = readInParallel(
    pending.map(({ job }) => job),
    writer.factColumns,
    options.threads ?? threadsFor(pending),
    options.read,
  );

  async function writeFor(ms: number): Promise<boolean> {
    const commitAt = performance.now() + ms;
    let next = await results.next();
    for (; !next.done; next = await results.next()) {
      const result = next.value;
      const file = filesByPath.get(result.path);
      if ('reason' in result) unreadable.push(result);
      else if (file) writer.write(file, result);
      if ('finished' in result && result.finished) summary.filesRead += 1;
      options.onProgress?.(summary.filesRead, pending.length);
      if (performance.now() > commitAt) break;
    }
    await settleOwners(db, writer.endTransaction());
    if (next.done) await renewActivity(store);
    await db
      .replaceInto('properties')
      .values({ name: 'lastIngestAt', value: String(now) })
      .execute();
    return !next.done;
  }

  try {
    let more = await store.write(() => writeFor(COMMIT_AFTER_MS.first));
    while (more) more = await store.write(() => writeFor(COMMIT_AFTER_MS.later));
    store.seal(now);
  } finally {
    await results.return(undefined);
  }
  return summary;
}
