import { memoize, sumKnown } from '../support/collections.ts';
import { type Account, accountOf, carryingCosts, overCarriers, sourceOfAside } from './account.ts';
import { type Conversation, priceOf } from './conversation.ts';
import { layersOf } from './layers.ts';
import { isShown } from './priced-request.ts';
import { type CarriedResult, type ResultKind, ResultTally } from './results.ts';
import type { Source } from './sources.ts';

export interface Entry {
  source: Source;
  name: string;
  usd: number;
}

/** What a conversation's requests inside the filter paid: in all, and for its startup. */
interface Charged {
  shownUsd: number | null;
  startupUsd: number;
}

/** All dollars are at list price, for the requests inside the filter, and leave out unpriced models. */
export interface Ledger {
  /** Null where no request has a known price. */
  usd: number | null;
  /** By transcript. Each is of a whole conversation, so any other period can be added up from them too. */
  accounts: ReadonlyMap<number, Account & Charged>;
  /** They add up to `usd`. Startup is one entry, since its parts are not the ledger's to know. */
  entries: Entry[];
  resultKinds: ResultKind[];
  largeResults: CarriedResult[];
}

/** Explains every dollar, in one pass and in time proportional to the rows. */
export function ledgerOf(conversations: readonly Conversation[]): Ledger {
  const entries: Entry[] = [];
  const entriesOf = memoize((source: Source) =>
    memoize((name: string) => {
      const entry = { source, name, usd: 0 };
      entries.push(entry);
      return entry;
    }),
  );
  const results = new ResultTally();

  function charge(source: Source, name: string, usd: number): void {
    if (usd > 0) entriesOf(source)(name).usd += usd;
  }

  function enter(conversation: Conversation) {
    const contents = conversation.contents();
    const layers = layersOf(conversation, contents);
    const account = accountOf(conversation, layers);
    const costOf = carryingCosts(conversation);
    const carriers = overCarriers(conversation, ({ shown }) => Number(shown));
    let startupUsd = 0;
    results.addSizes(conversation, contents.calls);
    for (const layer of layers) {
      const usd = costOf(layer);
      charge(layer.source, layer.name, usd);
      if (layer.source === 'startup') startupUsd += usd;
      if (layer.source === 'results' && usd > 0) results.addCost(conversation, layer, usd, carriers(layer));
    }
    for (const { request, cause, usd } of account.rebuilds) if (request.shown) charge('rebuilds', cause, usd ?? 0);
    for (const { shown, model, output, rates } of conversation.requests)
      if (shown && rates) charge('output', model.label, output * rates.output);
    for (const aside of conversation.asides.filter(isShown))
      charge(sourceOfAside(aside), aside.role === 'searches' ? 'WebSearch' : aside.model.label, aside.usd ?? 0);
    return { ...account, shownUsd: priceOf(conversation, isShown), startupUsd };
  }

  const accounts = conversations.map(enter);
  return {
    usd: sumKnown(accounts, ({ shownUsd }) => shownUsd),
    accounts: new Map(accounts.map((account) => [account.conversation.transcriptId, account])),
    entries,
    resultKinds: results.kinds,
    largeResults: [...results.large.values()],
  };
}
