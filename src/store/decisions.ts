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

export async function appliedActions<Action>(db: Database): Promise<{ appliedAt: number; action: Action }[]> {
  return (await applies(db)).flatMap(({ appliedAt, actions }) =>
    (JSON.parse(actions) as Action[]).map((action) => ({ appliedAt, action })),
  );
}

export async function recordApply(store: Store, actions: unknown, files: unknown): Promise<number> {
  const row = { appliedAt: Date.now(), actions: JSON.stringify(actions), files: JSON.stringify(files) };
  const { insertId } = await store.write(() => store.db.insertInto('applies').values(row).executeTakeFirstOrThrow());
  return Number(insertId);
}

export async function deleteApply(store: Store, id: number): Promise<void> {
  await store.write(() => store.db.deleteFrom('applies').where('id', '=', id).execute());
}
