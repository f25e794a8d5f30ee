import { digest } from '../support/digest.ts';
import type { Database, Store } from './database.ts';
import { settleOwners } from './owners.ts';
import { renewActivity } from './renew-activity.ts';
import { FACT_TABLES } from './schema.ts';

type Subject = 'file' | 'session' | 'use';

const markOf = (subject: Subject, name: string): string => digest(`${subject} ${name}`);

/** When a file, a session or a use of an item was forgotten or last seen. Names are kept only as digests. */
export type Forgotten = (subject: Subject, name: string) => number | undefined;

export async function loadForgotten(db: Database): Promise<Forgotten> {
  const marks = new Map((await db.selectFrom('forgotten').selectAll().execute()).map(({ mark, at }) => [mark, at]));
  return (subject, name) => (marks.size > 0 ? marks.get(markOf(subject, name)) : undefined);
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
  const sessions = db.selectFrom('transcripts').select('session').where('project', '=', project);
  const transcripts = db.selectFrom('transcripts').select('id').where('session', 'in', sessions);
  const mark = (subject: Subject, name: string, at = Date.now()): Promise<unknown> =>
    db
      .insertInto('forgotten')
      .values({ mark: markOf(subject, name), at })
      .onConflict((conflict) => conflict.doUpdateSet({ at }).where('at', '<', at))
      .execute();

  await store.write(async () => {
    for (const [item, at] of lastUses) await mark('use', item, at);
    for (const { session } of await sessions.distinct().execute()) await mark('session', session);
    await db.deleteFrom('sightings').where('transcriptId', 'in', transcripts).execute();
    // A fact that a session of another project also holds passes to that one.
    const others = await db
      .selectFrom('transcripts')
      .select('session')
      .distinct()
      .where('id', 'not in', transcripts)
      .execute();
    await settleOwners(
      db,
      others.map(({ session }) => session),
    );
    for (const table of FACT_TABLES) await db.deleteFrom(table).where('transcriptId', 'in', transcripts).execute();

    const links = db.selectFrom('transcriptFiles').select('fileId');
    const files = links
      .where('transcriptId', 'in', transcripts)
      .except(links.where('transcriptId', 'not in', transcripts));
    for (const table of ['calls', 'events'] as const)
      await db.updateTable(table).set({ fileId: 0 }).where('fileId', 'in', files).execute();
    for (const table of ['damage', 'readerStates'] as const)
      await db.deleteFrom(table).where('fileId', 'in', files).execute();
    for (const { path } of await db.deleteFrom('files').where('id', 'in', files).returning('path').execute())
      await mark('file', path);
    await db.deleteFrom('transcriptFiles').where('transcriptId', 'in', transcripts).execute();
    await db.deleteFrom('transcripts').where('session', 'in', sessions).execute();
    const inUse = db.selectFrom('transcripts').select('startupId').where('startupId', 'is not', null);
    await db.deleteFrom('startups').where('id', 'not in', inUse).execute();
    await renewActivity(store);
  });
  store.compact();
}
