import { dirname, sep } from 'node:path';
import { sql } from 'kysely';
import { unique } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { markCopies } from './copies.ts';
import { type Database, oneOf, type Store } from './database.ts';
import { FACT_TABLES } from './schema.ts';
import { pruneStartups } from './startups.ts';

type Subject = 'file' | 'empty-file' | 'session' | 'use';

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

/** The files beside a project's own that hold no conversation, and so belong to none. Their folder's name gives the project away. */
async function emptyFilesOf(db: Database, project: string) {
  const links = db
    .selectFrom('transcriptFiles')
    .innerJoin('conversations', 'conversations.id', 'transcriptId')
    .select('fileId');
  const files = db.selectFrom('files').select(['id', 'path', 'stamp']);
  const own = await files.where('id', 'in', links.where('project', '=', project)).execute();
  const folders = unique(own.map(({ path }) => dirname(path) + sep));
  const empty = await files
    .where('id', 'not in', links.where(sql<boolean>`(project is not null or ownsFacts)`))
    .execute();
  return empty.filter(({ path }) => folders.some((folder) => path.startsWith(folder)));
}

/** Deletes the files that no stored transcript is in any more. */
async function forgetFiles(db: Database, fileIds: number[], emptyIds: readonly number[]): Promise<void> {
  const stillUsed = db.selectFrom('transcriptFiles').select('fileId');
  const files = await db
    .deleteFrom('files')
    .where('id', 'in', oneOf(fileIds))
    .where('id', 'not in', stillUsed)
    .returning(['id', 'path'])
    .execute();
  const gone = oneOf(files.map(({ id }) => id));
  for (const { id, path } of files) if (!emptyIds.includes(id)) await mark(db, 'file', path);
  for (const table of FACT_TABLES)
    await db.updateTable(table).set({ fileId: null }).where('fileId', 'in', gone).execute();
  await db.deleteFrom('damage').where('fileId', 'in', gone).execute();
  // The state of a file that others share names the project too. That file is read again when it grows.
  await db.deleteFrom('readerStates').where('fileId', 'in', oneOf(fileIds)).execute();
}

/** Another project's subagent that worked there stays, without the folder's name. */
async function scrubVisitors(db: Database, project: string): Promise<void> {
  const visitors = db.selectFrom('transcripts').select('id').where('project', '=', project);
  const files = db.selectFrom('transcriptFiles').select('fileId').where('transcriptId', 'in', visitors);
  await db.deleteFrom('readerStates').where('fileId', 'in', files).execute();
  const inProject = sql<boolean>`instr(name, ${project + sep}) = 1`;
  await db
    .updateTable('startupParts')
    .set({ name: '(forgotten)' })
    .where(inProject)
    .where('startupId', 'in', db.selectFrom('transcripts').select('startupId').where('project', '=', project))
    .execute();
  await db.updateTable('transcripts').set({ project: null, cwd: null }).where('project', '=', project).execute();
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
    const empty = await emptyFilesOf(db, project);
    const emptyIds = empty.map(({ id }) => id);
    // One may yet become a new session, so only its present state is marked.
    for (const { path, stamp } of empty) await mark(db, 'empty-file', `${path} ${stamp}`);
    // A subagent belongs to its session's project, wherever it worked.
    const own = await db.selectFrom('conversations').select('id').where('project', '=', project).execute();
    const blank = await db
      .selectFrom('transcriptFiles')
      .select('transcriptId as id')
      .where('fileId', 'in', oneOf(emptyIds))
      .execute();
    const ids = oneOf([...own, ...blank].map(({ id }) => id));
    const deleted = await db.deleteFrom('transcripts').where('id', 'in', ids).returning(['id', 'session']).execute();
    const isOwn = new Set(own.map(({ id }) => id));
    for (const { id, session } of deleted) if (isOwn.has(id)) await mark(db, 'session', session);
    for (const table of [...FACT_TABLES, 'additions'] as const)
      await db.deleteFrom(table).where('transcriptId', 'in', ids).execute();
    const links = await db.deleteFrom('transcriptFiles').where('transcriptId', 'in', ids).returning('fileId').execute();
    await forgetFiles(db, [...links.map(({ fileId }) => fileId), ...emptyIds], emptyIds);
    await scrubVisitors(db, project);
    await pruneStartups(db);
    // A fact that a session of another project had copied passes to that one.
    const others = await db.selectFrom('transcripts').select('session').distinct().execute();
    await markCopies(
      store,
      others.map(({ session }) => session),
    );
  });
  store.compact();
}
