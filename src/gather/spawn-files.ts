import { IS_GONE, withExample } from './examples.ts';
import type { Scope } from './scope.ts';

/** The files in which subagents were spawned, by id. */
export async function spawnFiles({ db }: Scope) {
  const rows = await db
    .selectFrom('files')
    .select(['id', 'path as file', IS_GONE])
    .where('id', 'in', db.selectFrom('spawns').select('fileId'))
    .execute();
  return new Map(rows.map(({ id, ...row }) => [id, withExample(row)]));
}
