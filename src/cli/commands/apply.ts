import { applyChanges, prepareChanges } from '../../changes/changeset.ts';
import { previewOf } from '../../changes/preview.ts';
import { type Action, selectActions } from '../../plan/action.ts';
import { isStartupAction } from '../../plan/kinds/index.ts';
import { makePlan } from '../../plan/plan.ts';
import { appliedActions } from '../../store/decisions.ts';
import { counted, list } from '../../support/format.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { withHistory } from '../with-history.ts';
import { isApproved, refuseDemoAndRedact } from '../workspace.ts';

export async function applyCommand(
  ids: string[],
  options: Options & { yes?: boolean; dryRun?: boolean; model: string },
): Promise<void> {
  refuseDemoAndRedact('apply', options);
  await withHistory(options, async ({ store, examine }) => {
    const { actions: planned, held } = await examine(makePlan);
    // An action leaves the plan once it is applied, and asking for it again is no mistake.
    const done = new Set(
      (await appliedActions<Action>(store.db))
        .map(({ action }) => action.id)
        .filter((id) => !planned.some((action) => action.id === id)),
    );
    const actions: Action[] =
      ids.length > 0
        ? selectActions(
            planned,
            ids.filter((id) => !done.has(id)),
          )
        : planned.filter(isStartupAction);
    const changes = prepareChanges(actions, options.model);
    const modelIds = ids.length > 0 ? [] : planned.filter((action) => !isStartupAction(action)).map(({ id }) => id);
    const modelHint = modelIds.length > 0 ? [`Model actions are applied only by id: ${list(modelIds, 20)}.`] : [];
    if (changes.length === 0) {
      const early = ids.length === 0 && held.some(({ reason }) => reason === 'too-early');
      return print(`Nothing to apply${early ? ': it is too early to judge what is unused' : ''}.`, ...modelHint);
    }

    print(...changes.flatMap((change) => [...previewOf(change), '']));
    print(...actions.filter((action) => !isStartupAction(action)).map(({ id, loses }) => `${id}: ${loses}`));
    const what = `${counted(actions.length, 'action')} to ${counted(changes.length, 'file')}`;
    if (options.dryRun) return print(`This would apply ${what}. Nothing was written.`, ...modelHint);
    if (!(await isApproved(`Apply ${what}?`, options))) return print('Nothing was changed.');
    await applyChanges(store, actions, changes);
    print(`Applied ${what}. New sessions will start with them; cc-tool-audit undo takes them back.`, ...modelHint);
  });
}
