import { digest } from '../support/digest.ts';
import { markCopies } from './copies.ts';
import { type Database, oneOf, type Store } from './database.ts';
import { FACT_TABLES } from './schema.ts';

type Subject = 'file' | 'session' | 'use';

const markOf = (subject: Subject, name: string): string => digest(`${subject} ${name}`);

/** When a file, a session or a use of an item was forgotten or last seen. Names are kept only as digests. */
export type Forgotten = (subject: Subject, name: string) => number | undefined;

export async function loadForgotten(db: Database): Promise<Forgotten> {
  const marks = new Map((await db.selectFrom('forgotten').selectAll().execute()).map(({ mark, at }) => [mark, at]));
  return (subject, name) => (marks.size > 0 ? marks.get(markOf(subject, name)) : undefined);
}

function mark(db: Database, subject: Subject, name: string, at = Date.now()): Promise<unknown> {
  return db
    .insertInto('forgotten')
    .values({ mark: markOf(subject, name), at })
    .onConflict((conflict) => conflict.doUpdateSet({ at }).where('at', '<', at))
    .execute();
}

/** Deletes the files that no stored transcript is in any more. */
async function forgetFiles(db: Database, fileIds: number[]): Promise<void> {
  const stillUsed = db.selectFrom('transcriptFiles').select('fileId');
  const files = await db
    .deleteFrom('files')
    .where('id', 'in', oneOf(fileIds))
    .where('id', 'not in', stillUsed)
    .returning(['id', 'path'])
    .execute();
  const gone = oneOf(files.map(({ id }) => id));
  for (const { path } of files) await mark(db, 'file', path);
  for (const table of FACT_TABLES)
    await db.updateTable(table).set({ fileId: null }).where('fileId', 'in', gone).execute();
  await db.deleteFrom('damage').where('fileId', 'in', gone).execute();
  // The state of a file that others share names the project too. That file is read again when it grows.
  await db.deleteFrom('readerStates').where('fileId', 'in', oneOf(fileIds)).execute();
}

/**
 * Deletes the facts of a project's sessions, and marks them so that they are not stored again.
 * `lastUses` is when it last used each item, which must go on protecting that item from removal.
 */
export async function forgetProject(
  store: Store,
  project: string,
  lastUses: ReadonlyMap<string, number>,
): Promise<void> {
  const { db } = store;
  await store.write(async () => {
    for (const [item, at] of lastUses) await mark(db, 'use', item, at);
    // A subagent belongs to its session's project, wherever it worked.
    const own = db.selectFrom('conversations').select('id').where('project', '=', project);
    const transcripts = await db
      .deleteFrom('transcripts')
      .where('id', 'in', own)
      .returning(['id', 'session'])
      .execute();
    const ids = oneOf(transcripts.map(({ id }) => id));
    for (const { session } of transcripts) await mark(db, 'session', session);
    for (const table of [...FACT_TABLES, 'additions'] as const)
      await db.deleteFrom(table).where('transcriptId', 'in', ids).execute();
    const links = await db.deleteFrom('transcriptFiles').where('transcriptId', 'in', ids).returning('fileId').execute();
    await forgetFiles(
      db,
      links.map(({ fileId }) => fileId),
    );
    await db.updateTable('transcripts').set({ project: null, cwd: null }).where('project', '=', project).execute();

    const inUse = db.selectFrom('transcripts').select('startupId').where('startupId', 'is not', null);
    await db.deleteFrom('startups').where('id', 'not in', inUse).execute();
    await db.deleteFrom('startupParts').where('startupId', 'not in', inUse).execute();
    // A fact that a session of another project had copied passes to that one.
    const others = await db.selectFrom('transcripts').select('session').distinct().execute();
    await markCopies(
      store,
      others.map(({ session }) => session),
    );
  });
  store.compact();
}
