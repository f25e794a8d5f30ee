import type { Evidence } from '../../evidence/evidence.ts';
import { type ItemKind, lastUseOf } from '../../evidence/items.ts';
import { storedProjects } from '../../gather/projects.ts';
import { REMOVAL_OF } from '../../plan/removal/cuts.ts';
import { forgetProject } from '../../store/forget.ts';
import { list } from '../../support/format.ts';
import { isInside } from '../../support/write-whole.ts';
import type { Options } from '../options.ts';
import { removeReports } from '../report-file.ts';
import { print } from '../terminal.ts';
import { withHistory } from '../with-history.ts';
import { isApproved, refuseDemoAndRedact } from '../workspace.ts';

function lastUsesShown({ items }: Evidence): Map<string, number> {
  const used = (Object.keys(REMOVAL_OF) as ItemKind[])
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
    removeReports();
    print(
      `Deleted the facts of ${project}. Its transcripts were not touched and will not be stored again; new sessions will. Reports in the data folder were deleted too; any that you wrote with --out still name it.`,
    );
    const inside = (await storedProjects(store.db)).filter((other) => isInside(other, project));
    if (inside.length > 0) print(`These lie inside it, are projects of their own, and stay: ${list(inside, 12)}.`);
  });
}
