import { SAME_JOB_PROGRAMS } from '../catalog/programs.ts';
import { type Scope, toolsFor } from './scope.ts';

/** How often each command-line tool ran that can do an MCP server's job. */
export async function programRuns({ db, shown }: Scope): Promise<Map<string | null, number>> {
  const rows = await db
    .selectFrom('calls')
    .select(({ fn }) => ['target', fn.countAll<number>().as('runs')])
    .where('target', 'in', SAME_JOB_PROGRAMS)
    .where('tool', 'in', toolsFor('shell'))
    .where(shown())
    .groupBy('target')
    .execute();
  return new Map(rows.map(({ target, runs }) => [target, runs]));
}
