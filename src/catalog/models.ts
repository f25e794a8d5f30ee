import models from '../../data/models.json';
import { memoize } from '../support/collections.ts';
import { compareVersions } from './client.ts';

export interface Model {
  /** `opus`, `sonnet`, …, or `unknown`. */
  family: string;
  version: string | null;
  /** "Opus 5.6", or the raw id where it cannot be read. */
  label: string;
}

/** Tokens that were billed alike. */
export interface Billing {
  input: number;
  output: number;
  cacheRead: number;
  /** Both lifetimes together. */
  cacheWrite: number;
  cacheWrite1h: number;
  fast: number;
  usOnly: number;
  longPrompt: number;
}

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

/** US dollars at list price, or null for a model whose price is not known. */
export function costOf(billing: Billing, model: Model): number | null {
  const price = PRICES.get(model.label);
  if (!price) return null;
  const { cacheWrite5m, cacheWrite1h, fast, usOnly } = models.multipliers;
  const written = (billing.cacheWrite - billing.cacheWrite1h) * cacheWrite5m + billing.cacheWrite1h * cacheWrite1h;
  const base =
    (billing.input + written) * price.input + billing.output * price.output + billing.cacheRead * price.cacheRead;
  const longPrompt = billing.longPrompt ? (price.longPromptFactor ?? 1) : 1;
  return (base * longPrompt * (billing.fast ? fast : 1) * (billing.usOnly ? usOnly : 1)) / 1e6;
}

/** A model that cannot be read is taken to be a current one. */
export const charsPerToken = memoize((model: Model): Record<TextKind, number> => {
  const isOlder = model.version !== null && compareVersions(model.version, models.newerTokenizerFrom) < 0;
  return isOlder ? models.charsPerToken.older : models.charsPerToken.newer;
});
