import { sql } from 'kysely';
import type { Scope } from './scope.ts';

/** Every stored conversation, with the config folders that hold it. */
export async function transcriptRows({ db }: Scope) {
  const configDirs = db
    .selectFrom('transcriptFiles')
    .innerJoin('files', 'files.id', 'fileId')
    .select(sql<string>`json_group_array(distinct config_dir_of(path, configDir))`.as('dirs'))
    .where('transcriptId', '=', sql.ref<number>('scoped.id'));
  return db.selectFrom('scoped').selectAll().select(configDirs.$asScalar().as('configDirs')).execute();
}
