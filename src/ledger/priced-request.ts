import { LONG_PROMPT_TOKENS, type Model, priceAt, type Rates, ratesOf } from '../catalog/models.ts';
import { promptTokens, type Tokens } from '../catalog/tokens.ts';
import { memoize } from '../support/collections.ts';
import type { Flag, MissReason } from '../transcript/facts.ts';

/** Null is what was never recorded. */
export interface Billed extends Tokens {
  role: 'request' | 'side' | 'searches';
  position: number;
  at: number;
  model: Model;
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
