import { actionsIn, applyChanges, prepareChanges } from '../../changes/apply.ts';
import { previewOf } from '../../changes/preview.ts';
import { type Action, selectActions } from '../../plan/action.ts';
import type { Proposal } from '../../plan/action-kind.ts';
import { isStartupAction } from '../../plan/kinds/index.ts';
import { makePlan, type Plan } from '../../plan/plan.ts';
import { appliedActions } from '../../store/decisions.ts';
import { unique } from '../../support/collections.ts';
import { counted } from '../../support/format.ts';
import { caveatsOf, chooseProposals, hintOn } from '../choose.ts';
import type { Options } from '../options.ts';
import { commandFor } from '../own-command.ts';
import { print, printLines } from '../terminal.ts';
import { withHistory } from '../with-history.ts';
import { isApproved, refuseDemoAndRedact } from '../workspace.ts';

interface ApplyOptions extends Options {
  except?: string[];
  yes?: boolean;
  dryRun?: boolean;
  full?: boolean;
  model: string;
}

/** An action leaves the plan once it is `applied`, and naming it again is no mistake. */
function choose(plan: Plan, ids: string[], except: string[], applied: Action[]): Proposal[] {
  const known = [...plan.actions, ...plan.waiting.map(({ action }) => action), ...applied];
  const excepted = new Set(selectActions(known, except));
  return chooseProposals(plan, ids, applied).filter(({ action }) => !excepted.has(action));
}

function lossesOf(proposals: readonly Proposal[]): string[] {
  const costly = proposals.filter(({ action, lacks }) => lacks || !isStartupAction(action));
  return unique(costly.map(({ action }) => `What you lose with ${action.decision}: ${action.loses}`));
}

export async function applyCommand(ids: string[], options: ApplyOptions): Promise<void> {
  refuseDemoAndRedact('apply', options);
  await withHistory(options, async ({ store, examine }) => {
    const plan = await examine(makePlan);
    const applied = (await appliedActions<Action>(store.db)).map(({ action }) => action);
    const chosen = choose(plan, ids, options.except ?? [], applied);
    const wanted = chosen.map(({ action }) => action);
    const changes = prepareChanges(wanted, options.model);
    const hint = ids.length > 0 ? [] : hintOn(plan, 'applied');
    if (changes.length === 0) {
      const isEarly = ids.length === 0 && !options.except && plan.held.some(({ reason }) => reason === 'too-early');
      return print(`Nothing to apply${isEarly ? ': it is too early to judge what is unused' : ''}.`, ...hint);
    }

    const actions = actionsIn(changes, wanted);
    printLines([...previewOf(changes, options.full ?? false), ...caveatsOf(chosen), ...lossesOf(chosen)]);
    const what = `${counted(actions.length, 'action')} to ${counted(changes.length, 'file')}`;
    if (options.dryRun) return print(`This would apply ${what}. Nothing was written.`, ...hint);
    if (!(await isApproved(`Apply ${what}?`, options))) return print('Nothing was changed.');
    await applyChanges(store, actions, changes);
    print(`Applied ${what}. New sessions will start with them; ${commandFor(options)} undo takes them back.`, ...hint);
  });
}
