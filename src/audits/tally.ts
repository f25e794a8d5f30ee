import { maxBy } from '../collections.ts';
import { iso } from '../format.ts';
import { TREND_STEPS } from '../history/activity.ts';
import type { Use } from '../history/items.ts';

export interface Tally {
  calls: number;
  transcripts: number;
  mainCalls: number;
  subagentCalls: number;
  /** In all stored history, whatever the filter. */
  lastUsed: string | null;
  /** Calls in equal steps of the period. */
  trend: number[];
}

export function tally(uses: readonly Use[]): Tally {
  const trend = Array<number>(TREND_STEPS).fill(0);
  const transcripts = new Set<number>();
  let [mainCalls, subagentCalls] = [0, 0];
  for (const { transcript, count, step } of uses) {
    if (step < 0) continue;
    trend[step] = (trend[step] ?? 0) + count;
    if (transcript.kind !== 'other') transcripts.add(transcript.id);
    if (transcript.agentId === null) mainCalls += count;
    else subagentCalls += count;
  }
  const lastUsed = iso(maxBy(uses, ({ lastAt }) => lastAt)?.lastAt);
  return { calls: mainCalls + subagentCalls, transcripts: transcripts.size, mainCalls, subagentCalls, lastUsed, trend };
}
