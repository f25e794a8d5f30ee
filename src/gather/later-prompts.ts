import type { Scope } from './scope.ts';

/** How many prompts each transcript had after its first. */
export async function laterPrompts({ db }: Scope): Promise<Map<number, number>> {
  const rows = await db
    .selectFrom('additions')
    .select(({ fn }) => ['transcriptId', fn.count<number>('position').distinct().as('prompts')])
    .where('source', '=', 'prompts')
    .groupBy('transcriptId')
    .execute();
  return new Map(rows.map(({ transcriptId, prompts }) => [transcriptId, prompts]));
}
