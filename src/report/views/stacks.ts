import { sum } from '../../support/collections.ts';

/** Bars of the same parts, one under another, to the scale of the first. */
export interface Stacks {
  bars: { name: string; total: string; pieces: { key: string; width: string }[] }[];
  legend: { key: string; label: string; amount: string }[];
}

/** Each bar has an amount for each of `labels`, in their order. */
export function stacksOf(
  labels: Record<string, string>,
  bars: Record<string, number[]>,
  write: (amount: number) => string,
  unit = '',
): Stacks {
  const [first = []] = Object.values(bars);
  const total = (amounts: number[]): number => sum(amounts, (amount) => amount);
  const parts = Object.entries(labels)
    .map(([key, label], index) => ({ key, label, index }))
    .filter(({ index }) => (first[index] ?? 0) > 0);
  return {
    bars: Object.entries(bars).map(([name, amounts]) => ({
      name,
      total: write(total(amounts)) + unit,
      pieces: parts.map(({ key, index }) => ({
        key,
        width: `${(((amounts[index] ?? 0) / total(first)) * 100).toFixed(2)}%`,
      })),
    })),
    legend: parts.map(({ key, label, index }) => ({ key, label, amount: write(first[index] ?? 0) })),
  };
}
