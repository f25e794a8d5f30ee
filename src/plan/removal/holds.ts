import type { Drift } from '../../evidence/drift.ts';
import type { Item } from '../../evidence/items.ts';
import type { Planning } from '../action-kind.ts';
import { isUsedInForgotten } from './recent-use.ts';
import { referredItems } from './references.ts';

/** Why something that is loaded and unused gets no advice. */
export type Hold =
  | 'too-early'
  | 'protected'
  | 'part-of-used-feature'
  | 'counted-by-client'
  | 'used-in-forgotten'
  | 'referred-to'
  | 'works-unseen'
  | 'plugin-part'
  | 'connector'
  | 'synced'
  | 'not-in-setup'
  | 'set-elsewhere'
  | 'old-client'
  | 'over-budget'
  | 'kept'
  | 'unknown-runs'
  | 'incomplete-scan'
  | Drift;

/** The reasons that lie in what could be read, and not in the item. */
export const WITHHELD: ReadonlySet<Hold> = new Set(['incomplete-scan', 'no-schemas', 'no-startup-records']);

/** In a deny rule, brackets and stars would change what it matches. */
export const fitsDenyRule = (name: string): boolean => !/[()*\\\p{Cc}]/u.test(name);

/** A reason, whatever its kind, not to switch an item off however unused it is. */
export function commonHold({ evidence, installation }: Planning, item: Item): Hold | null {
  const { kind, name, owner } = item;
  if (isUsedInForgotten(evidence, item)) return 'used-in-forgotten';
  if (owner === 'managed') return 'set-elsewhere';
  if (owner === 'synced') return 'synced';
  const pluginKey = kind === 'plugin' ? name : item.plugin;
  const plugin = installation.plugins.find(({ key }) => key === pluginKey);
  if (owner === 'unknown' || (pluginKey !== null && !plugin)) return 'not-in-setup';
  if (plugin?.worksUnseen) return 'works-unseen';
  return referredItems(evidence).has(item) ? 'referred-to' : null;
}

/** Advice that depends on records which the newest sessions lack. */
export function driftHold({ kind }: Item, drift: Drift | null): Hold | null {
  return drift === 'no-schemas' && (kind === 'skill' || kind === 'agent') ? null : drift;
}
