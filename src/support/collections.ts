/* An audit calls these so often, before any optimiser has run, that a counted loop is worth its looks. */

export function sum<T>(items: readonly T[], value: (item: T) => number | null): number {
  return sumKnown(items, value) ?? 0;
}

/** Null where no item has a value: unknown is never 0. */
export function sumKnown<T>(items: readonly T[], value: (item: T) => number | null): number | null {
  let total: number | null = null;
  for (let index = 0; index < items.length; index += 1) {
    const amount = value(items[index] as T);
    if (amount !== null) total = (total ?? 0) + amount;
  }
  return total;
}

export function count<T>(items: readonly T[], matches: (item: T) => unknown): number {
  return items.filter(matches).length;
}

export function maxBy<T>(items: Iterable<T>, value: (item: T) => number): T | undefined {
  let best: T | undefined;
  for (const item of items) if (best === undefined || value(item) >= value(best)) best = item;
  return best;
}

/** `flatMap` for lists alone, which is many times faster. */
export function concatAll<T, Inner>(items: readonly T[], listOf: (item: T) => readonly Inner[]): Inner[] {
  const all: Inner[] = [];
  for (const item of items) {
    const list = listOf(item);
    for (let index = 0; index < list.length; index += 1) all.push(list[index] as Inner);
  }
  return all;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Largest first. The name settles ties, so that the same history always gives the same order. */
export function ranked<T>(items: Iterable<T>, value: (item: T) => number | null, name: (item: T) => string): T[] {
  return [...items].sort((a, b) => (value(b) ?? -1) - (value(a) ?? -1) || compareText(name(a), name(b)));
}

/** Nearest-rank percentiles, each from 0 to 1. */
export function percentiles(values: ArrayLike<number>, ...ranks: number[]): (number | null)[] {
  const sorted = new Float64Array(values).sort();
  return ranks.map((rank) => sorted[Math.max(0, Math.ceil(rank * sorted.length) - 1)] ?? null);
}

export function median(values: ArrayLike<number>): number | null {
  return percentiles(values, 0.5)[0] ?? null;
}

export function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

export function memoize<K, T>(compute: (key: K) => T): (key: K) => T {
  const known = new Map<K, T>();
  return (key) => known.getOrInsertComputed(key, compute);
}
