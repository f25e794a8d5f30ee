/* The period's spend by source, now and with the plan. The report's script runs this too. */
import { LAYER_SOURCES, SOURCE_LABELS, type Source } from '../../ledger/sources.ts';
import { sum } from '../../support/collections.ts';
import { percent, usd } from '../../support/format.ts';
import type { Choice, PageData } from '../page-data.ts';
import { type Stacks, stacksOf } from './stacks.ts';

type SourceSpend = PageData['spend']['bySource'][number];

const GROWS = new Set<Source>([...LAYER_SOURCES.filter((source) => source !== 'startup'), 'rebuilds']);

/** What each sort of change takes its saving from. Any other shrinks the startup. */
const TAKES_FROM: Partial<Record<string, (row: SourceSpend) => number>> = {
  'compact-window': (row) => (GROWS.has(row.source) ? row.usd : 0),
  'pin-model': (row) => row.subagentsUsd,
  'default-model': (row) => row.subagentsUsd,
};
const fromStartup = (row: SourceSpend): number => (row.source === 'startup' ? row.usd : 0);

const alone = (choices: readonly Choice[]): number => sum(choices, ({ savedUsd }) => savedUsd);

/** Startup actions cut different parts, so they add up. Any other change may save the same tokens as the rest. */
function mayOverlap({ choices }: PageData, chosen: readonly Choice[]): boolean {
  return chosen.length > 1 && chosen.length < choices.length && chosen.some(({ isStartup }) => !isStartup);
}

/** Only the whole plan, and each change alone, have been replayed. For changes that may overlap this is an upper bound. */
export function savedTogether({ choices, spend }: PageData, chosen: readonly Choice[]): number {
  const whole = spend.savedUsd ?? 0;
  if (chosen.length === choices.length) return whole;
  return Math.min(whole, alone(chosen));
}

/** Beside the command, so that the headline's share is not taken for what a part of the plan gives. */
export function tickedSaving(data: PageData, chosen: readonly Choice[]): string {
  const saved = savedTogether(data, chosen);
  const share = (amount: number): string => percent(amount / sum(data.spend.bySource, (row) => row.usd));
  const whole = chosen.length < data.choices.length ? `; the whole plan, ${share(data.spend.savedUsd ?? 0)}` : '';
  return saved > 0
    ? `What is ticked would have saved ${mayOverlap(data, chosen) ? 'at most' : 'about'} ${usd(saved)}, ${share(saved)} of the spend${whole}.`
    : '';
}

/** Takes a saving off the sources that its changes reach. What a source cannot give comes off all the others. */
function spendWith(data: PageData, chosen: readonly Choice[]): number[] {
  const { bySource } = data.spend;
  const saved = savedTogether(data, chosen);
  const kinds = [...Map.groupBy(chosen, ({ kind }) => TAKES_FROM[kind] ?? fromStartup)].map(([weigh, own]) => {
    const rate = ((alone(own) / (alone(chosen) || 1)) * saved) / (sum(bySource, weigh) || 1);
    return (row: SourceSpend): number => weigh(row) * rate;
  });
  const left = bySource.map((row) => Math.max(0, row.usd - sum(kinds, (takenFrom) => takenFrom(row))));
  const scale = (sum(bySource, (row) => row.usd) - saved) / (sum(left, (amount) => amount) || 1);
  return left.map((amount) => amount * scale);
}

/** Where every change starts ticked, one bar can both show the plan and follow the ticks. */
export function spendStacks(data: PageData, ticked: ReadonlySet<string>): Stacks {
  const { choices, spend } = data;
  const withTicked = spendWith(
    data,
    choices.filter(({ id }) => ticked.has(id)),
  );
  const planned: Record<string, number[]> = choices.every(({ isStartup }) => isStartup)
    ? { after: withTicked }
    : { after: spendWith(data, choices), ticked: withTicked };
  return stacksOf(
    Object.fromEntries(spend.bySource.map(({ source }) => [source, SOURCE_LABELS[source]])),
    { now: spend.bySource.map((row) => row.usd), ...(spend.savedUsd ? planned : {}) },
    usd,
  );
}
