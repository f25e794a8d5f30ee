import { type Expression, type SqlBool, sql } from 'kysely';
import { type Activity, addCall, addRequest, noActivity } from './activity.ts';
import { oneOf, parameter, type Store } from './database.ts';

/** Adds up the stored facts of some transcripts, or those of them that meet a condition. */
export function activityOf(
  store: Store,
  transcriptIds: readonly number[],
  condition: Expression<SqlBool> = sql`true`,
): Map<number, Activity> {
  const activities = new Map(transcriptIds.map((id) => [id, noActivity()]));
  if (activities.size === 0) return activities;
  const { db } = store;
  const wanted = sql<SqlBool>`transcriptId in ${oneOf(transcriptIds)} and ${condition}`;
  const calls = db
    .selectFrom('calls')
    .select(['transcriptId', 'at', 'tool', 'target', 'failure', 'waitMs', 'resultChars']);
  for (const call of store.stream(calls.where(wanted))) addCall(activities.get(call.transcriptId) as Activity, call);
  for (const request of store.stream(db.selectFrom('requests').selectAll().where(wanted)))
    addRequest(activities.get(request.transcriptId) as Activity, request);
  return activities;
}

/** Every transcript's activity. */
export function storedActivities(store: Store): Map<number, Activity> {
  const activities = new Map<number, Activity>();
  const outdated: number[] = [];
  for (const { id, activity: json } of store.stream(store.db.selectFrom('transcripts').select(['id', 'activity']))) {
    // Another run may be part of the way through an ingest.
    if (json === null) outdated.push(id);
    else activities.set(id, JSON.parse(json));
  }
  for (const [id, activity] of activityOf(store, outdated)) activities.set(id, activity);
  return activities;
}

/** Fills in the activity of each transcript whose facts have changed, which a null marks. */
export async function renewActivity(store: Store): Promise<void> {
  const { db } = store;
  const outdated = await db.selectFrom('transcripts').select('id').where('activity', 'is', null).execute();
  const update = store.prepare(
    db.updateTable('transcripts').set({ activity: parameter<string>() }).where('id', '=', parameter<number>()),
  );
  for (const [id, activity] of activityOf(
    store,
    outdated.map(({ id }) => id),
  ))
    update.run(JSON.stringify(activity), id);
}
