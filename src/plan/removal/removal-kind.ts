import type { Item, ItemKind, Use } from '../../evidence/items.ts';
import type { Transcript } from '../../evidence/transcript.ts';
import type { Edit } from '../../setup/edit.ts';
import type { Change } from '../action.ts';
import type { ActionKind, Advice, Planning } from '../action-kind.ts';
import { REMOVAL_OF } from './cuts.ts';
import { followUpRemoval } from './follow-up.ts';
import type { Hold } from './holds.ts';
import { proposeRemovals } from './propose.ts';

/** What sets one kind of startup action apart. All share the rule: loaded, long unused, and needed by nothing. */
export interface RemovalRules {
  itemKind: ItemKind;
  title(target: string): string;
  edit(change: Change): Edit;
  loses(item: Item): string;
  /** Whether an item can be switched off by itself. */
  appliesTo?(item: Item): boolean;
  /** A reason of this kind's own to leave an item alone. */
  hold?(item: Item, planning: Planning): Hold | null;
  /** Whether projects that do not use an item can do without it, given how the others use it. */
  goesByProject?(uses: readonly Use[]): boolean;
  details?(item: Item, newest: Transcript): Partial<Change>;
  /** A last look at its proposals together. */
  review?(advice: Required<Pick<Advice, 'proposals' | 'held'>>, planning: Planning): Advice;
  /** Whether the item stays, in a smaller form, and can still be used. */
  isShortened?(item: Item, session: Transcript): boolean;
}

export function removalKind(rules: RemovalRules): ActionKind {
  return {
    name: REMOVAL_OF[rules.itemKind],
    isStartup: true,
    title: rules.title,
    edit: rules.edit,
    propose(planning) {
      const advice = proposeRemovals(rules, planning);
      return rules.review?.(advice, planning) ?? advice;
    },
    followUp: (applied, evidence) => followUpRemoval(rules, applied, evidence),
  };
}
