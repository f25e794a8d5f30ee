import { digest } from '../digest.ts';
import type { Store } from './database.ts';
import { settleOwners } from './owners.ts';
import { renewActivity } from './renew-activity.ts';
import { FACT_TABLES } from './schema.ts';

/** Deletes the facts of a project's sessions, and marks their files so that they are not read again. */
export async function forgetProject(store: Store, project: string): Promise<void> {
  const { db } = store;
  const sessions = db.selectFrom('transcripts').select('session').where('project', '=', project);
  const transcripts = db.selectFrom('transcripts').select('id').where('session', 'in', sessions);
  const files = db.selectFrom('transcriptFiles').select('fileId').where('transcriptId', 'in', transcripts);
  await store.write(async () => {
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
    for (const { path } of await db.selectFrom('files').select('path').where('id', 'in', files).execute()) {
      await db
        .replaceInto('forgotten')
        .values({ pathDigest: digest(path) })
        .execute();
    }
    await db.deleteFrom('damage').where('fileId', 'in', files).execute();
    await db.deleteFrom('files').where('id', 'in', files).execute();
    await db.deleteFrom('transcriptFiles').where('fileId', 'not in', db.selectFrom('files').select('id')).execute();
    await db.deleteFrom('transcripts').where('session', 'in', sessions).execute();
    const inUse = db.selectFrom('transcripts').select('startupId').where('startupId', 'is not', null);
    await db.deleteFrom('startups').where('id', 'not in', inUse).execute();
    await renewActivity(store);
  });
  store.compact();
}
