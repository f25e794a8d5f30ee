import type { Store } from '../store/database.ts';
import { loadForgotten } from '../store/forget.ts';
import { isGap, lastIngestAt, recordIngest } from '../store/ingest-times.ts';
import { findTranscripts, type Scan } from '../transcript/find-files.ts';
import type { ReadOptions } from '../transcript/read-transcript.ts';
import { type Pending, pendingFinder } from './pending.ts';
import { ReaderPool } from './pool.ts';
import { BatchWriter } from './writer.ts';

export interface IngestOptions {
  configDirs: readonly string[];
  projectOf: (cwd: string) => string;
  onProgress?: (filesDone: number, files: number) => void;
  threads?: number;
  read?: ReadOptions;
}

/** The first commit comes early, so that a run that is always cut short, as a hook may be, still gets on. */
const COMMIT_AFTER_MS = { first: 400, later: 3000 };

async function ingestWith(pool: ReaderPool, store: Store, options: IngestOptions): Promise<Scan> {
  const { db } = store;
  const pending: Pending[] = [];
  const scan = await store.read(async () => {
    const pendingOf = await pendingFinder(store, await loadForgotten(db));
    return findTranscripts(options.configDirs, (file) => {
      const found = pendingOf(file);
      if (!found) return;
      pending.push(found);
      pool.expect(found.bytes);
    });
  });
  // Whole seconds, which every file system can keep.
  const now = Math.floor(Date.now() / 1000) * 1000;
  const last = await lastIngestAt(db);
  if (pending.length === 0 && !isGap(last, now)) return scan;

  store.trustIfSealed(last);
  const filesByPath = new Map(pending.map(({ file }) => [file.path, file]));
  const jobs = pending.sort((a, b) => b.bytes - a.bytes).map(({ job }) => job);
  const results = pool.read(jobs, options.read);
  let [filesRead, hasCorrected] = [0, false];

  async function writeFor(ms: number): Promise<boolean> {
    // Loaded under the lock, so that a project that has just been forgotten is not stored again.
    const writer = new BatchWriter(store, options.projectOf, await loadForgotten(db));
    const commitAt = performance.now() + ms;
    let next = await results.next();
    for (; !next.done; next = await results.next()) {
      const result = next.value;
      const file = filesByPath.get(result.path);
      if ('reason' in result) scan.unreadable.push(result);
      else if (file) writer.write(file, result);
      if ('finished' in result && result.finished) filesRead += 1;
      options.onProgress?.(filesRead, pending.length);
      if (performance.now() > commitAt) break;
    }
    await writer.finish();
    hasCorrected ||= writer.hasCorrected;
    await recordIngest(db, now);
    return !next.done;
  }

  try {
    let more = await store.write(() => writeFor(COMMIT_AFTER_MS.first));
    while (more) more = await store.write(() => writeFor(COMMIT_AFTER_MS.later));
    // What an older reader stored by mistake must not linger in the file's spare room.
    if (hasCorrected) store.compact();
    store.seal(now);
  } finally {
    await results.return(undefined);
  }
  return scan;
}

/** Stores what is new in the config folders. Facts and checkpoints commit together, so it can stop anywhere. */
export function ingest(store: Store, options: IngestOptions): Promise<Scan> {
  const pool = new ReaderPool(options.threads);
  return ingestWith(pool, store, options).finally(() => pool.close());
}
