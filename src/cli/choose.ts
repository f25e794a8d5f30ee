import { inWords } from '../audits/waiting.ts';
import { type Action, namesOf, selectActions } from '../plan/action.ts';
import type { Proposal } from '../plan/action-kind.ts';
import { isStartupAction } from '../plan/kinds/index.ts';
import type { Plan } from '../plan/plan.ts';
import { unique } from '../support/collections.ts';
import { list } from '../support/format.ts';

/**
 * What the words of a command line name; no words name the startup actions.
 * A word reaches what waits for more history only if it names nothing in the plan, and a bare kind never does.
 * Those that name only `others` are no mistake, and give nothing.
 */
export function chooseProposals(plan: Plan, words: readonly string[], others: readonly Action[] = []): Proposal[] {
  if (words.length === 0) return plan.proposals.filter(({ action }) => isStartupAction(action));
  const planned = new Set(plan.actions.flatMap(namesOf));
  const rest = new Set(words.filter((word) => !planned.has(word)));
  const waiting = plan.waiting.filter(({ action }) => rest.has(action.id) || rest.has(action.decision));
  const named = others.filter((action) => namesOf(action).some((name) => rest.has(name)));
  const chosen = new Set(selectActions([...plan.actions, ...waiting.map(({ action }) => action), ...named], words));
  return [...plan.proposals, ...waiting].filter(({ action }) => chosen.has(action));
}

/** How little is known about those that wait for more history. */
export function caveatsOf(proposals: readonly Proposal[]): string[] {
  const waiting = Map.groupBy(
    proposals.filter(({ lacks }) => lacks),
    ({ action }) => action.decision,
  );
  return [...waiting].flatMap(([decision, [first]]) =>
    first?.lacks
      ? `Little is known about ${decision}: ${first.action.evidence}. It would be advised only after ${inWords(first.lacks)}, and what it takes away may yet be needed.`
      : [],
  );
}

/** Names the actions that a command with no id leaves. */
export function hintOn({ actions, waiting }: Plan, done: 'applied' | 'measured'): string[] {
  const line = (opening: string, left: Action[], most: number): string[] =>
    left.length > 0
      ? [`${opening} ${done} only by id: ${list(unique(left.map(({ decision }) => decision)), most)}.`]
      : [];
  return [
    ...line(
      'These are',
      actions.filter((action) => !isStartupAction(action)),
      20,
    ),
    ...line(
      'These wait for more history, and are',
      waiting.map(({ action }) => action),
      5,
    ),
  ];
}
