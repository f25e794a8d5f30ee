import type { Evidence } from '../../history/evidence.ts';
import { lastUseOf } from '../../history/items.ts';
import { ACTION_KINDS } from '../../plan/removals.ts';
import { forgetProject } from '../../store/forget.ts';
import { withHistory } from '../gather.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { isApproved, refuseDemoAndRedact } from '../workspace.ts';

function lastUsesShown({ items }: Evidence): Map<string, number> {
  const used = [...ACTION_KINDS.keys()]
    .flatMap((kind) => items.ofKind(kind))
    .filter(({ shownUses }) => shownUses.length > 0);
  return new Map(used.map(({ kind, name, shownUses }) => [`${kind} ${name}`, lastUseOf(shownUses)]));
}

export async function forgetCommand(wanted: string, options: Options & { yes?: boolean }): Promise<void> {
  refuseDemoAndRedact('forget', options);
  await withHistory({ ...options, project: wanted, since: undefined, until: undefined }, async ({ store, examine }) => {
    const [project, lastUses] = await examine(
      async (evidence) => [evidence.history.filter.project ?? wanted, lastUsesShown(evidence)] as const,
    );
    if (!(await isApproved(`Delete every stored fact of ${project}? This cannot be undone.`, options)))
      return print('Nothing was changed.');
    await forgetProject(store, project, lastUses);
    print(
      `Deleted the facts of ${project}. Its transcripts were not touched and will not be stored again; new sessions will.`,
    );
  });
}
