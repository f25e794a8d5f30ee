import { ranked } from '../support/collections.ts';
import { type Account, sourceOfAside } from './account.ts';
import type { PricedRequest } from './priced-request.ts';
import { COLUMN, SOURCES, type Source } from './sources.ts';

/** What some requests paid, at list price. */
export class Total {
  requests = 0;
  pricedRequests = 0;
  /** The tokens that they sent. */
  context = 0;
  /** Null where none has a known price. */
  usd: number | null = null;
  private readonly cells = SOURCES.map(() => 0);

  add(request: PricedRequest, account: Account, index: number | null): void {
    const { role, context, usd } = request;
    if (role === 'request') {
      this.requests += 1;
      this.context += context;
      if (usd !== null) this.pricedRequests += 1;
    }
    if (usd === null) return;
    this.usd = (this.usd ?? 0) + usd;
    if (index !== null) account.usd.addTo(this.cells, index);
    else {
      const column = COLUMN[sourceOfAside(request)];
      this.cells[column] = (this.cells[column] as number) + usd;
    }
  }

  of(source: Source): number {
    // Running sums leave specks where a source has ended.
    const usd = this.cells[COLUMN[source]] as number;
    return usd < 1e-12 ? 0 : usd;
  }

  /** Those that cost anything, dearest first. */
  bySource(): { source: Source; usd: number }[] {
    return ranked(
      SOURCES.map((source) => ({ source, usd: this.of(source) })).filter(({ usd }) => usd > 0),
      ({ usd }) => usd,
      ({ source }) => source,
    );
  }
}

/** Visits every request that was paid for, with its index in its conversation. An aside has none. */
export function forEachPaid<Own extends Account>(
  accounts: Iterable<Own>,
  visit: (request: PricedRequest, account: Own, index: number | null) => void,
): void {
  for (const account of accounts) {
    const { requests, asides } = account.conversation;
    for (let index = 0; index < requests.length; index += 1) {
      const request = requests[index] as PricedRequest;
      if (!request.copied) visit(request, account, index);
    }
    for (const aside of asides) if (!aside.copied) visit(aside, account, null);
  }
}

/** Adds requests up under the key that each is given, and leaves out those that get none. */
export function totalsBy<Key>(
  accounts: Iterable<Account>,
  keyOf: (request: PricedRequest) => Key | undefined,
): Map<Key, Total> {
  const totals = new Map<Key, Total>();
  forEachPaid(accounts, (request, account, index) => {
    const key = keyOf(request);
    if (key !== undefined) totals.getOrInsertComputed(key, () => new Total()).add(request, account, index);
  });
  return totals;
}

export function totalOf(accounts: Iterable<Account>, counts: (request: PricedRequest) => boolean): Total {
  return totalsBy(accounts, (request) => counts(request) || undefined).get(true) ?? new Total();
}
