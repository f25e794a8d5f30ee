import { IS_GONE } from './examples.ts';
import type { Scope } from './scope.ts';

export interface KnownFile {
  file: string | null;
  /** The file is no longer on disk. */
  gone: boolean;
}

const UNKNOWN: KnownFile = { file: null, gone: false };

/** Finds a file by its id, or the file that holds a transcript: of several, one that is still on disk. */
export async function transcriptFiles({ db }: Scope) {
  const rows = await db
    .selectFrom('transcriptFiles')
    .innerJoin('files', 'files.id', 'fileId')
    .select(['transcriptId', 'fileId', 'path', IS_GONE])
    .orderBy('gone', 'desc')
    .orderBy('path', 'desc')
    .execute();
  const byId = new Map(rows.map(({ fileId, path, gone }) => [fileId, { file: path, gone: gone === 1 }]));
  const fileIds = new Map(rows.map(({ transcriptId, fileId }) => [transcriptId, fileId]));
  const withId = (fileId: number | null | undefined): KnownFile => byId.get(fileId ?? 0) ?? UNKNOWN;
  return { withId, holding: (transcriptId: number): KnownFile => withId(fileIds.get(transcriptId)) };
}

export type Files = Awaited<ReturnType<typeof transcriptFiles>>;
