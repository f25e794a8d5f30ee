import { sql } from 'kysely';
import { BUILT_IN_TOOLS } from '../catalog/tools.ts';
import { oneOf } from '../store/database.ts';
import type { Scope } from './scope.ts';

const TERMINAL_ONLY = [...BUILT_IN_TOOLS].flatMap(([name, { terminalOnly }]) => (terminalOnly ? name : []));

/** For sessions whose client records no schemas: the tools that the catalog's table for its version has loaded. */
export function assumedToolsQuery({ db }: Scope) {
  const own = (kind: 'tool' | 'deferred') =>
    db
      .selectFrom('startupParts')
      .select('name')
      .where('kind', '=', kind)
      .where('startupId', '=', sql.ref<number>('start.startupId'));
  const starts = db
    .selectFrom('scoped as start')
    .select(['startupId', 'version', 'entrypoint'])
    .distinct()
    .where('agentId', 'is', null)
    .where(({ not, exists }) => not(exists(own('tool'))));
  return db
    .selectFrom([
      starts.as('start'),
      sql<{ key: string; value: number }>`json_each(schema_table(start.version))`.as('tool'),
    ])
    .select(['startupId', 'version', 'entrypoint', 'tool.key as name', 'tool.value as chars'])
    .where('tool.key', 'not in', own('deferred'))
    .where((eb) => eb('tool.key', '<>', 'ToolSearch').or(eb.exists(own('deferred'))))
    .where((eb) => eb('tool.key', 'not in', oneOf(TERMINAL_ONLY)).or(sql<boolean>`entrypoint like 'sdk%' is not true`));
}

export function assumedTools(scope: Scope) {
  return assumedToolsQuery(scope).execute();
}
