import { inWords } from '../audits/waiting.ts';
import { type Action, namesOf, selectActions } from '../plan/action.ts';
import type { Proposal } from '../plan/action-kind.ts';
import type { Plan } from '../plan/plan.ts';
import { groupBy } from '../support/collections.ts';

/**
 * What the words of a command line name. A word reaches what waits for more history only if it names nothing in the
 * plan, and a bare kind never does. Those that name only `others` are no mistake, and give nothing.
 */
export function chooseProposals(plan: Plan, words: readonly string[], others: readonly Action[] = []): Proposal[] {
  const planned = new Set(plan.actions.flatMap(namesOf));
  const rest = new Set(words.filter((word) => !planned.has(word)));
  const waiting = plan.waiting.filter(({ action }) => rest.has(action.id) || rest.has(action.decision));
  const named = others.filter((action) => namesOf(action).some((name) => rest.has(name)));
  const chosen = new Set(selectActions([...plan.actions, ...waiting.map(({ action }) => action), ...named], words));
  return [...plan.proposals, ...waiting].filter(({ action }) => chosen.has(action));
}

/** How little is known about those that wait for more history. */
export function caveatsOf(proposals: readonly Proposal[]): string[] {
  const waiting = groupBy(
    proposals.filter(({ lacks }) => lacks),
    ({ action }) => action.decision,
  );
  return [...waiting].flatMap(([decision, [first]]) =>
    first?.lacks
      ? `Little is known about ${decision}: ${first.action.evidence}. It would be advised only after ${inWords(first.lacks)}, and what it takes away may yet be needed.`
      : [],
  );
}
