import type { Selectable } from 'kysely';
import { type Database, oneOf, type Store } from './database.ts';
import type { ApplyRow, Schema } from './schema.ts';

/** What the user has decided: actions to leave alone, and actions applied. */

type Kept = Schema['kept'];

export async function aliasSalt(db: Database): Promise<string> {
  return (await db.selectFrom('properties').select('value').where('name', '=', 'aliasSalt').executeTakeFirstOrThrow())
    .value;
}

export async function keep(store: Store, actions: readonly Kept[]): Promise<void> {
  await store.write(async () => {
    for (const { kind, target, file, id } of actions)
      await store.db.replaceInto('kept').values({ kind, target, file, id }).execute();
  });
}

export async function unkeep(store: Store, actions: readonly Kept[]): Promise<void> {
  await store.write(() =>
    store.db
      .deleteFrom('kept')
      .where('id', 'in', oneOf(actions.map(({ id }) => id)))
      .execute(),
  );
}

/** Oldest first. */
export function applies(db: Database): Promise<Selectable<ApplyRow>[]> {
  return db.selectFrom('applies').selectAll().orderBy('id').execute();
}

/** An action's mark while a process writes its file, or takes it back. Whether the file has it is then unknown. */
export interface Unsettled {
  unsettledBy?: number;
}

/** The actions that reached their files and have not been undone, oldest first. */
export async function appliedActions<Action>(db: Database): Promise<{ appliedAt: number; action: Action }[]> {
  const rows = await db.selectFrom('applies').select(['appliedAt', 'actions']).orderBy('id').execute();
  return rows.flatMap(({ appliedAt, actions }) =>
    (JSON.parse(actions) as (Action & Unsettled)[])
      .filter(({ unsettledBy }) => unsettledBy === undefined)
      .map((action) => ({ appliedAt, action })),
  );
}

export async function hasUnsettledApply(db: Database, byProcess?: number): Promise<boolean> {
  const mark = `%"unsettledBy":${byProcess ?? ''}%`;
  return (await db.selectFrom('applies').select('id').where('actions', 'like', mark).executeTakeFirst()) !== undefined;
}

export async function nextApplyId(db: Database): Promise<number> {
  return ((await db.selectFrom('applies').select('id').orderBy('id', 'desc').executeTakeFirst())?.id ?? 0) + 1;
}

/** Within a write. A record keeps the time of its first saving, and goes with its last action. */
export async function saveApply(
  db: Database,
  record: { id: number; actions: unknown[]; files: unknown },
): Promise<void> {
  const { id } = record;
  const texts = { actions: JSON.stringify(record.actions), files: JSON.stringify(record.files) };
  if (record.actions.length === 0) await db.deleteFrom('applies').where('id', '=', id).execute();
  else
    await db
      .insertInto('applies')
      .values({ id, appliedAt: Date.now(), ...texts })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(texts))
      .execute();
}
