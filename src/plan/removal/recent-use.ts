import { wireName } from '../../catalog/tools.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { isRecent } from '../../evidence/history.ts';
import { type Item, timeOfUse, type Use } from '../../evidence/items.ts';
import { memoize, unique } from '../../support/collections.ts';

/** Older clients leave no record of a preloaded skill, so its agent's runs stand in for one. */
const preloadsIn = memoize(({ items, runs }: Evidence) => {
  const preloads = new Map<Item, Use[]>();
  for (const { definition, transcript } of runs) {
    const skills = definition?.preloads.flatMap((skill) => items.answeringTo('skill', skill)) ?? [];
    for (const item of skills.flatMap(({ lineage }) => lineage))
      preloads.getOrInsert(item, []).push({ transcript, count: 1, lastAt: transcript.startedAt, how: 'preloaded' });
  }
  return preloads;
});

/** Those whose use cannot be told from the item's own. */
function twinsOf({ items, installations }: Evidence, item: Item): Item[] {
  // The client folds a server into a plugin's copy of it, and the calls then go by the plugin's name.
  if (item.kind === 'server')
    return items
      .ofKind('server')
      .filter(({ owner, name }) => owner === 'plugin' && wireName(name).endsWith(`_${wireName(item.name)}`));
  if (item.kind !== 'plugin') return [];
  const plugins = installations.flatMap((installation) => installation.plugins);
  const own = plugins.find(({ key }) => key === item.name);
  return plugins.filter(({ name }) => name === own?.name).map(({ key }) => items.get('plugin', key));
}

/** The uses that speak for an item, in all stored history. */
export function usesOf(evidence: Evidence, item: Item): Use[] {
  return unique([item, ...twinsOf(evidence, item)]).flatMap((one) =>
    one.uses.concat(one.possibleUses, preloadsIn(evidence).get(one) ?? []),
  );
}

/** Any row may be misdated, so a use is recent as long as its conversation is. */
export function recentOf({ history }: Evidence, uses: readonly Use[]): Use[] {
  return uses.filter((use) => isRecent(history, timeOfUse(use)) || isRecent(history, use.transcript.endedAt));
}

/** The client's own counters outlive transcripts. */
export function isCountedByClient({ items, installations, history }: Evidence, item: Item): boolean {
  const parts = item.kind === 'plugin' ? items.ofKind('skill').filter(({ plugin }) => plugin === item.name) : [];
  return [item, ...parts].some(({ kind, name }) =>
    installations.some(({ lastCounted }) => isRecent(history, lastCounted?.get(`${kind} ${name}`) ?? -1)),
  );
}

export function isUsedInForgotten({ history, forgotten }: Evidence, { kind, name }: Item): boolean {
  return isRecent(history, forgotten('use', `${kind} ${name}`) ?? -1);
}

export function isInUse(evidence: Evidence, item: Item | undefined): boolean {
  return (
    item !== undefined &&
    (recentOf(evidence, usesOf(evidence, item)).length > 0 ||
      isCountedByClient(evidence, item) ||
      isUsedInForgotten(evidence, item))
  );
}
