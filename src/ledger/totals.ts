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

  addRequest({ usd }: Account, index: number, request: PricedRequest): void {
    this.count(request);
    usd.addTo(this.cells, index);
  }

  addAside(aside: PricedRequest): void {
    const column = COLUMN[sourceOfAside(aside)];
    this.count(aside);
    this.cells[column] = (this.cells[column] as number) + (aside.usd ?? 0);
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

  private count({ role, context, usd }: PricedRequest): void {
    if (usd !== null) this.usd = (this.usd ?? 0) + usd;
    if (role !== 'request') return;
    this.requests += 1;
    if (usd !== null) this.pricedRequests += 1;
    this.context += context;
  }
}

/** Adds requests up under the key that each is given, and leaves out those that get none. */
export function totalsBy<Key, Own extends Account>(
  accounts: Iterable<Own>,
  keyOf: (request: PricedRequest, account: Own) => Key | undefined,
): Map<Key, Total> {
  const totals = new Map<Key, Total>();
  function totalFor(request: PricedRequest, account: Own): Total | undefined {
    const key = request.copied ? undefined : keyOf(request, account);
    if (key === undefined) return undefined;
    return totals.get(key) ?? totals.set(key, new Total()).get(key);
  }
  for (const account of accounts) {
    const { requests, asides } = account.conversation;
    for (let index = 0; index < requests.length; index += 1) {
      const request = requests[index] as PricedRequest;
      totalFor(request, account)?.addRequest(account, index, request);
    }
    for (const aside of asides) totalFor(aside, account)?.addAside(aside);
  }
  return totals;
}

export function totalOf(accounts: Iterable<Account>, counts: (request: PricedRequest) => boolean): Total {
  return totalsBy(accounts, (request) => counts(request) || undefined).get(true) ?? new Total();
}
