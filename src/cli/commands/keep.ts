import { makePlan } from '../../plan/plan.ts';
import { keep, keptActions, unkeep } from '../../store/decisions.ts';
import { UsageError } from '../../support/errors.ts';
import { list } from '../../support/format.ts';
import { findAction } from '../find-action.ts';
import { withHistory } from '../gather.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { refuseDemoAndRedact } from '../workspace.ts';

export async function keepCommand(id: string, options: Options & { forget?: boolean }): Promise<void> {
  refuseDemoAndRedact('keep', options);
  await withHistory(options, async ({ store, examine }) => {
    const kept = (await keptActions(store.db)).map((entry) => entry.id);
    if (options.forget) {
      if (!kept.includes(id))
        throw new UsageError(
          `${id} is not being kept. ${kept.length > 0 ? `These are: ${list(kept, 60)}.` : 'Nothing is.'}`,
        );
      await unkeep(store, id);
      return print(`${id} can be proposed again.`);
    }
    if (!kept.includes(id)) await keep(store, findAction((await examine(makePlan)).actions, id));
    print(`${id} will not be proposed again. Add --forget to reverse that.`);
  });
}
