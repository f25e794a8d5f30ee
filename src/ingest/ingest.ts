import type { Store } from '../store/database.ts';
import { loadForgotten } from '../store/forget.ts';
import { settleOwners } from '../store/owners.ts';
import { renewActivity } from '../store/renew-activity.ts';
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

export interface IngestSummary extends Scan {
  filesRead: number;
  /** How long before this run something was last stored; null on a first run, or if nothing is new. */
  msSinceLastIngest: number | null;
}

/** The first commit comes early, so that a run that is always cut short, as a hook may be, still gets on. */
const COMMIT_AFTER_MS = { first: 400, later: 3000 };

async function ingestWith(pool: ReaderPool, store: Store, options: IngestOptions): Promise<IngestSummary> {
  const { db } = store;
  const forgotten = await loadForgotten(db);
  const pending: Pending[] = [];
  const scan = await store.read(async () => {
    const pendingOf = await pendingFinder(store, forgotten);
    return findTranscripts(options.configDirs, (file) => {
      const found = pendingOf(file);
      if (!found) return;
      pending.push(found);
      pool.expect(found.bytes);
    });
  });
  const summary: IngestSummary = { ...scan, filesRead: 0, msSinceLastIngest: null };
  if (pending.length === 0) return summary;

  const last = await db.selectFrom('properties').select('value').where('name', '=', 'lastIngestAt').executeTakeFirst();
  summary.msSinceLastIngest = last ? Date.now() - Number(last.value) : null;
  store.trustIfSealed(Number(last?.value));
  // Whole seconds, which every file system can keep.
  const now = Math.floor(Date.now() / 1000) * 1000;
  const filesByPath = new Map(pending.map(({ file }) => [file.path, file]));
  const writer = new BatchWriter(store, options.projectOf, forgotten);
  const jobs = pending.sort((a, b) => b.bytes - a.bytes).map(({ job }) => job);
  const results = pool.read(jobs, writer.factColumns, options.read);

  async function writeFor(ms: number): Promise<boolean> {
    const commitAt = performance.now() + ms;
    let next = await results.next();
    for (; !next.done; next = await results.next()) {
      const result = next.value;
      const file = filesByPath.get(result.path);
      if ('reason' in result) summary.unreadable.push(result);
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

/** Stores what is new in the config folders. Facts and checkpoints commit together, so it can stop anywhere. */
export function ingest(store: Store, options: IngestOptions): Promise<IngestSummary> {
  const pool = new ReaderPool(options.threads);
  return ingestWith(pool, store, options).finally(() => pool.close());
}
