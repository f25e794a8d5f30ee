import { LONG_PROMPT_TOKENS, type Model, type Rates, ratesOf, WEB_SEARCH_USD } from '../catalog/models.ts';
import { memoize } from '../support/collections.ts';
import { type Flag, type MissReason, promptTokens } from '../transcript/facts.ts';

/** Null is what was never recorded. */
export interface Billed {
  role: 'request' | 'side' | 'searches';
  position: number;
  at: number;
  model: Model;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWrite1h: number;
  searches: number;
  fast: Flag;
  usOnly: Flag;
  compacted: boolean;
  missReason: MissReason | null;
  textChars: number | null;
  thinkingChars: number | null;
  /** A fork's copy of its origin's request: part of its context, but paid for there. */
  copied: boolean;
  /** Not copied, and inside the filter. */
  shown: boolean;
}

export interface PricedRequest extends Billed {
  /** All the tokens that it sent. */
  context: number;
  /** At list price. Null on a model whose price is not known. */
  usd: number | null;
  rates: Rates | null;
}

export const isShown = ({ shown }: Billed): boolean => shown;

const ratesByTariff = memoize((model: Model) =>
  memoize((bits: number) => ratesOf(model, { fast: bits & 1, usOnly: bits & 2, longPrompt: bits & 4 })),
);

export function ratesFor({ fast, usOnly }: Billed, model: Model, context: number): Rates | null {
  return ratesByTariff(model)(fast + 2 * usOnly + (context > LONG_PROMPT_TOKENS ? 4 : 0));
}

/** What a token that was not read from the cache cost: plain input and both kinds of write, as the request mixed them. */
export function freshRate({ input, cacheWrite, cacheWrite1h }: Billed, rates: Rates): number {
  if (input + cacheWrite === 0) return rates.input;
  const writes = (cacheWrite - cacheWrite1h) * rates.cacheWrite5m + cacheWrite1h * rates.cacheWrite1h;
  return (input * rates.input + writes) / (input + cacheWrite);
}

/** The price of a request, had it sent `context` tokens and read `cacheRead` of them from the cache. */
export function priceAt(request: Billed, rates: Rates, context: number, cacheRead: number): number {
  return (
    cacheRead * rates.cacheRead +
    (context - cacheRead) * freshRate(request, rates) +
    request.output * rates.output +
    request.searches * WEB_SEARCH_USD
  );
}

/** Spelt out, since an object that is spread or extended is several times slower to make and to read. */
export function priced(billed: Billed): PricedRequest {
  const context = promptTokens(billed);
  const rates = ratesFor(billed, billed.model, context);
  const usd = rates && priceAt(billed, rates, context, billed.cacheRead);
  const { role, position, at, model, input, output, cacheRead, cacheWrite, cacheWrite1h, searches } = billed;
  const { fast, usOnly, compacted, missReason, textChars, thinkingChars, copied, shown } = billed;
  // biome-ignore format: as above
  return { role, position, at, model, input, output, cacheRead, cacheWrite, cacheWrite1h, searches,
    fast, usOnly, compacted, missReason, textChars, thinkingChars, copied, shown, context, rates, usd };
}
