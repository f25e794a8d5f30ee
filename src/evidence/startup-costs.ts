import { charsPerToken, type Model, schemaCharsPerToken } from '../catalog/models.ts';
import type { LoadedPart } from '../gather/startup-parts.ts';
import { memoize, sum } from '../support/collections.ts';
import type { Item, Items } from './items.ts';
import type { Charged } from './ledger.ts';
import { isSchema, type Loadout } from './transcript.ts';

/** Conversations that started alike, and what their startup cost inside the filter. */
export interface StartupCost {
  loadout: Loadout;
  /** Of one part, or of so many of its characters. A late part is priced as if it had been there from the start. */
  usdOf: (part: LoadedPart, chars?: number) => number;
  firstMessageUsd: number;
  /** Of what no recorded part accounts for. */
  restUsd: number;
}

function startupCostOf(loadout: Loadout, model: Model, accounts: readonly Charged[]): StartupCost {
  const { prose } = charsPerToken(model);
  const tokensOf = (part: LoadedPart, chars = part.chars): number =>
    chars / (isSchema(part) ? schemaCharsPerToken(model, part.name) : prose);
  const partTokens = sum(loadout.parts, (part) => (part.late ? 0 : tokensOf(part)));
  let [usdPerToken, firstMessageUsd, restUsd] = [0, 0, 0];
  for (const { transcript, conversation, startupUsd } of accounts) {
    const messageTokens = transcript.promptChars / prose;
    // The total is measured and the parts are estimates, so it is the parts that give way.
    const tokens = Math.max(partTokens + messageTokens, conversation.requests[0]?.context ?? 0);
    usdPerToken += startupUsd / tokens;
    firstMessageUsd += (startupUsd * messageTokens) / tokens;
    restUsd += (startupUsd * (tokens - (partTokens + messageTokens))) / tokens;
  }
  return { loadout, usdOf: (part, chars) => tokensOf(part, chars) * usdPerToken, firstMessageUsd, restUsd };
}

/** Splits the ledger's `startup` among the parts of each first request. */
export const startupCosts = memoize((accounts: readonly Charged[]): StartupCost[] => {
  const paying = accounts.filter(({ startupUsd }) => startupUsd > 0);
  return [...Map.groupBy(paying, ({ transcript }) => transcript.loadout)].flatMap(([loadout, alike]) =>
    [...Map.groupBy(alike, ({ transcript }) => transcript.firstModel)].map(([model, own]) =>
      startupCostOf(loadout, model, own),
    ),
  );
});

/** What some parts of the startup cost in these conversations. Null where no priced request carried one. */
export function usdOfParts(costs: readonly StartupCost[], isWanted: (part: LoadedPart) => unknown): number | null {
  return sum(costs, ({ loadout, usdOf }) => sum(loadout.parts, (part) => (isWanted(part) ? usdOf(part) : 0))) || null;
}

export function usdOfItem(costs: readonly StartupCost[], items: Items, item: Item): number | null {
  const carrying = costs.filter(({ loadout }) => item.loadouts.has(loadout));
  return usdOfParts(carrying, (part) => items.ofPart(part)?.lineage.includes(item));
}
