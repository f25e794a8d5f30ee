import { keptActions } from '../../gather/kept-actions.ts';
import { namesOf, selectActions } from '../../plan/action.ts';
import { makePlan } from '../../plan/plan.ts';
import { keep, unkeep } from '../../store/decisions.ts';
import { unique } from '../../support/collections.ts';
import { UsageError } from '../../support/errors.ts';
import { list } from '../../support/format.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { withHistory } from '../with-history.ts';
import { refuseDemoAndRedact } from '../workspace.ts';

export async function keepCommand(id: string, options: Options & { forget?: boolean }): Promise<void> {
  refuseDemoAndRedact('keep', options);
  await withHistory(options, async ({ store, examine }) => {
    const kept = await keptActions(store);
    const named = kept.filter((entry) => namesOf(entry).includes(id));
    if (options.forget) {
      const known = kept.length > 0 ? `These are: ${list(unique(kept.map((entry) => entry.id)), 60)}.` : 'Nothing is.';
      if (named.length === 0) throw new UsageError(`${id} is not being kept. ${known}`);
      await unkeep(store, named);
      return print(`${id} can be proposed again.`);
    }
    const { actions, waiting } = await examine(makePlan);
    // What is kept has left the plan, and asking again is no mistake.
    await keep(store, selectActions([...actions, ...waiting.map(({ action }) => action), ...named], [id]));
    print(`${id} will not be proposed again. Add --forget to reverse that.`);
  });
}
