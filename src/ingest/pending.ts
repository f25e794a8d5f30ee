import { parameter, type Store } from '../store/database.ts';
import type { Forgotten } from '../store/forget.ts';
import { READER_VERSION } from '../transcript/facts.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import type { ReadJob } from '../transcript/read-transcript.ts';

/** A file with something to read, and how much. */
export interface Pending {
  file: TranscriptFile;
  job: ReadJob;
  bytes: number;
}

/** Changes when the file does, or when its meta file appears. */
export function stampOf({ size, modifiedAt, hasMeta }: TranscriptFile): string {
  return `${size} ${modifiedAt} ${Number(hasMeta)}`;
}

function sizeIn(stamp: string | null): number {
  return Number.parseInt(stamp ?? '0', 10);
}

/** Tells what is left to read of a file, if anything. */
export async function pendingFinder(
  store: Store,
  forgotten: Forgotten,
): Promise<(file: TranscriptFile) => Pending | undefined> {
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
  const listsLines =
    (await db.selectFrom('files').select('id').where('readerVersion', '<', READER_VERSION).limit(1).execute()).length >
    0;
  return (file) => {
    const { path, size, hasMeta } = file;
    const stamp = stamps.get(path);
    if (stamp === stampOf(file) || forgotten('file', path) || forgotten('empty-file', `${path} ${stampOf(file)}`))
      return undefined;
    // A file that changed without growing was edited in place.
    const grew = stamp !== undefined && size > sizeIn(stamp);
    const checkpoint = (grew && findCheckpoint.get(path)) || null;
    return { file, job: { path, hasMeta, checkpoint, listsLines }, bytes: size - (checkpoint?.offset ?? 0) };
  };
}
