import { goesWithWorkflows } from '../../catalog/tools.ts';
import type { Item, ItemKind } from '../../evidence/items.ts';
import { memoize } from '../../support/collections.ts';
import { decisionOf } from '../action.ts';
import type { PlannedPart } from '../predict.ts';

/** The kind of action that switches off each kind of item. */
export const REMOVAL_OF = {
  plugin: 'disable-plugin',
  server: 'disable-server',
  tool: 'deny-tool',
  skill: 'trim-skill',
  agent: 'deny-agent',
} as const satisfies Record<ItemKind, string>;

export const removalOf = ({ kind, name }: Pick<Item, 'kind' | 'name'>) => ({ kind: REMOVAL_OF[kind], target: name });

/** The decisions that would take an item along: its server's, its plugin's, or that of the switch which it goes with. */
export const decisionsAbove: (item: Item) => string[] = memoize((item: Item) =>
  [...item.lineage.slice(1), ...(goesWithWorkflows(item) ? [{ kind: 'tool', name: 'Workflow' } as const] : [])].map(
    (whole) => decisionOf(removalOf(whole)),
  ),
);

export const decisionsCutting = memoize((item: Item): Pick<PlannedPart, 'removedBy' | 'trimmedBy'> => {
  const own = decisionOf(removalOf(item));
  return item.kind === 'skill'
    ? { removedBy: decisionsAbove(item), trimmedBy: [own] }
    : { removedBy: [own, ...decisionsAbove(item)] };
});
