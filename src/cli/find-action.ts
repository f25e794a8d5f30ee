import type { Action } from '../plan/action.ts';
import { UsageError } from '../support/errors.ts';
import { list } from '../support/format.ts';

export function findAction(actions: readonly Action[], id: string): Action {
  const action = actions.find((candidate) => candidate.id === id);
  if (action) return action;
  const known =
    actions.length > 0
      ? `Its actions are ${list(
          actions.map((candidate) => candidate.id),
          60,
        )}.`
      : 'It has none at present.';
  throw new UsageError(`The plan has no action ${id}. ${known}`);
}
