/* What a first request holds that is never called, and that the plan does not take out. */
import type { Evidence } from '../../evidence/evidence.ts';
import type { Item } from '../../evidence/items.ts';
import type { Books } from '../../evidence/ledger.ts';
import { startupCosts, usdOfItem } from '../../evidence/startup-costs.ts';
import type { Held } from '../../plan/action-kind.ts';
import { NEEDED, shortfallOf } from '../../plan/enough-history.ts';
import type { OwnedPart } from '../../plan/first-request.ts';
import type { Hold } from '../../plan/removal/holds.ts';
import { isCountedByClient } from '../../plan/removal/recent-use.ts';
import { ranked, sum } from '../../support/collections.ts';
import { percent } from '../../support/format.ts';
import { HOLD_WORDING, tokenImpact } from '../advice-wording.ts';
import type { Finding } from '../audit.ts';

/** The item may well be idle, but the plan has no safe way to take it out. Other holds doubt that it is idle. */
const OUT_OF_REACH: ReadonlySet<Hold> = new Set([
  'works-unseen',
  'plugin-part',
  'connector',
  'synced',
  'not-in-setup',
  'set-elsewhere',
  'old-client',
]);
/** From this share of a first request, what is left alone is worth a sentence. */
export const NOTABLE_SHARE = 0.1;

export function outOfReach(held: readonly Held[]): Map<Item, Held> {
  return new Map(held.filter(({ reason }) => OUT_OF_REACH.has(reason)).map((one) => [one.item, one]));
}

/** The plugins that make up a notable share of one first request, with no call in a long enough history. */
export function idlePlugins(
  evidence: Evidence,
  books: Books,
  held: Iterable<Held>,
  request: { project: string; tokens: number; parts: readonly OwnedPart[] },
) {
  const rows = [...held].flatMap(({ item, reason, evidence: loaded }) => {
    if (item.kind !== 'plugin') return [];
    const tokens = sum(request.parts, (part) => (part.plugin === item.name ? part.tokens : 0));
    if (tokens < request.tokens * NOTABLE_SHARE || isCountedByClient(evidence, item)) return [];
    const idle = evidence.history.sessions.filter(({ loadout }) => item.loadouts.has(loadout));
    if (shortfallOf(idle, NEEDED.projectSessions, 'session')) return [];
    const usd = usdOfItem(startupCosts(books.shown), evidence.items, item);
    return { name: item.name, reason, evidence: loaded, tokens, share: tokens / request.tokens, usd };
  });
  return ranked(
    rows,
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
}

export function idlePluginFinding(plugin: ReturnType<typeof idlePlugins>[number], project: string): Finding {
  return {
    title: `The ${plugin.name} plugin is large, and is not called`,
    evidence: `${percent(plugin.share)} of a first request in ${project}; ${plugin.evidence}`,
    unit: 'tokens',
    value: plugin.tokens,
    savedUsd: plugin.usd,
    impact: tokenImpact(plugin.tokens),
    advice: `The plan leaves it alone. ${HOLD_WORDING[plugin.reason]} If sessions still load it and you do not need it, switch it off with /plugin. You lose all of it, any hooks included.`,
    anchor: 'extensions',
  };
}
