import models from '../../data/models.json';
import { memoize } from '../support/collections.ts';
import { compareVersions } from './client.ts';
import { promptTokens, type Tokens } from './tokens.ts';

export interface Model {
  /** `opus`, `sonnet`, …, or `unknown`. */
  family: string;
  version: string | null;
  /** "Opus 5.6", or the raw id where it cannot be read. */
  label: string;
}

/** What changes the price of every token of a request. Each is 0 or 1. */
export interface Tariff {
  fast: number;
  usOnly: number;
  longPrompt: number;
}

/** Tokens that were billed alike. */
export interface Billing extends Tariff, Tokens {
  /** Web searches, which have a fee of their own. */
  searches?: number | null;
}

/** US dollars a token. */
export type Rates = Readonly<Record<'input' | 'cacheWrite5m' | 'cacheWrite1h' | 'cacheRead' | 'output', number>>;

export type TextKind = 'schema' | 'prose';

export const PRICES_AS_OF: string = models.asOf;
export const LONG_PROMPT_TOKENS: number = models.longPromptTokens;
export const FAMILIES: readonly string[] = [
  ...new Set([...models.topTierFamilies, ...models.prices.map((price) => price.family)]),
];

const FAMILY = `(?<family>${FAMILIES.join('|')})`;
// Two digits at most, so that a date is never read as a version.
const VERSION = String.raw`(?<major>\d{1,2})(?!\d)(?:[-.](?<minor>\d{1,2})(?!\d))?`;
const SPELLINGS = [`claude-${VERSION}-${FAMILY}`, `\\b${FAMILY}(?:[- ]${VERSION})?(?![a-z])`].map(
  (source) => new RegExp(source),
);

function readModel(id: string | null): Model {
  const groups = SPELLINGS.map((spelling) => spelling.exec(id?.toLowerCase() ?? '')).find(Boolean)?.groups;
  if (!groups?.family) return { family: 'unknown', version: null, label: id ?? 'unknown' };
  const { family, major, minor } = groups;
  const version = major ? (Number(minor) ? `${major}.${minor}` : major) : null;
  const name = family.charAt(0).toUpperCase() + family.slice(1);
  return { family, version, label: version ? `${name} ${version}` : name };
}

/** Reads an API id, a cloud provider's id or an alias such as `opus`. */
export const parseModel: (id: string | null) => Model = memoize(readModel);

/** Whether asking for `wanted`, an alias or an id, can have been answered by `served`. */
export function satisfies(wanted: string | null | undefined, served: Model): boolean {
  if (!wanted) return false;
  const model = parseModel(wanted);
  return model.version === null && model.family !== 'unknown'
    ? model.family === served.family
    : model.label === served.label;
}

export function isTopTier(model: Model): boolean {
  return models.topTierFamilies.includes(model.family);
}

const PRICES = new Map(
  models.prices.flatMap((price) =>
    price.versions.map((version) => [parseModel(`${price.family}-${version}`).label, price] as const),
  ),
);

/** What an alias such as `sonnet` stands for: the newest priced one among `seen`, else the newest there is. */
export function newestOfFamily(family: string, seen: Model[]): Model {
  const newest = (candidates: Model[]): Model | undefined =>
    candidates
      .filter((model) => model.family === family && PRICES.has(model.label))
      .sort((a, b) => compareVersions(b.version ?? '', a.version ?? ''))[0];
  return newest(seen) ?? newest([...PRICES.keys()].map(parseModel)) ?? parseModel(family);
}

/** At list price, or null for a model whose price is not known. */
export function ratesOf(model: Model, { fast, usOnly, longPrompt }: Tariff): Rates | null {
  const price = PRICES.get(model.label);
  if (!price) return null;
  const { multipliers } = models;
  const factor =
    ((longPrompt ? (price.longPromptFactor ?? 1) : 1) *
      (fast ? (price.fastFactor ?? multipliers.fast) : 1) *
      (usOnly ? multipliers.usOnly : 1)) /
    1e6;
  const input = price.input * factor;
  return {
    input,
    cacheWrite5m: input * multipliers.cacheWrite5m,
    cacheWrite1h: input * multipliers.cacheWrite1h,
    cacheRead: price.cacheRead * factor,
    output: price.output * factor,
  };
}

/** What a token that was not read from the cache cost: plain input and both kinds of write, as the request mixed them. */
export function freshRate({ input, cacheWrite, cacheWrite1h }: Tokens, rates: Rates): number {
  if (input + cacheWrite === 0) return rates.input;
  const writes = (cacheWrite - cacheWrite1h) * rates.cacheWrite5m + cacheWrite1h * rates.cacheWrite1h;
  return (input * rates.input + writes) / (input + cacheWrite);
}

/** The price of a request, had it sent `context` tokens and read `cacheRead` of them from the cache. */
export function priceAt(
  request: Omit<Billing, keyof Tariff>,
  rates: Rates,
  context: number,
  cacheRead: number,
): number {
  return (
    cacheRead * rates.cacheRead +
    (context - cacheRead) * freshRate(request, rates) +
    request.output * rates.output +
    (request.searches ?? 0) * models.webSearchUsd
  );
}

/** US dollars at list price, or null for a model whose price is not known. */
export function costOf(billing: Billing, model: Model): number | null {
  const rates = ratesOf(model, billing);
  return rates && priceAt(billing, rates, promptTokens(billing), billing.cacheRead);
}

/** A model that cannot be read is taken to be a current one. */
export const charsPerToken = memoize((model: Model): Record<TextKind, number> => {
  const isOlder = model.version !== null && compareVersions(model.version, models.newerTokenizerFrom) < 0;
  return isOlder ? models.charsPerToken.older : models.charsPerToken.newer;
});

const LEAST_CHARS_PER_TOKEN: ReadonlyMap<string, number> = new Map(Object.entries(models.leastCharsPerToken));

/** A schema that is mostly prose takes fewer tokens than its length suggests. */
export function schemaCharsPerToken(model: Model, tool: string): number {
  return Math.max(charsPerToken(model).schema, LEAST_CHARS_PER_TOKEN.get(tool) ?? 0);
}
