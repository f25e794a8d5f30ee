import type { History } from '../evidence/history.ts';
import { type Item, lastUseOf } from '../evidence/items.ts';
import { byLoadout, type Loadout } from '../evidence/transcript.ts';
import { sum } from '../support/collections.ts';
import { iso } from '../support/format.ts';

const TREND_STEPS = 12;

export interface Tally {
  calls: number;
  transcripts: number;
  mainCalls: number;
  subagentCalls: number;
  /** In all stored history, whatever the filter. */
  lastUsed: string | null;
  /** Calls in equal steps of the period. A transcript's calls of one day fall in one step. */
  trend: number[];
}

/** How many of the shown sessions had one of these loadouts. */
export function sessionsWith(loadouts: ReadonlySet<Loadout>, { shown }: History): number {
  const groups = byLoadout(shown.sessions);
  return sum([...loadouts], (loadout) => groups.get(loadout)?.length ?? 0);
}

export function tally({ uses, shownUses }: Item, { period }: History): Tally {
  const trend = Array<number>(TREND_STEPS).fill(0);
  const transcripts = new Set<number>();
  let [mainCalls, subagentCalls] = [0, 0];
  for (const { transcript, count, lastAt } of shownUses) {
    const share = period ? (lastAt - period.from) / (period.to - period.from + 1) : 0;
    const step = Math.max(0, Math.min(TREND_STEPS - 1, Math.floor(share * TREND_STEPS)));
    trend[step] = (trend[step] ?? 0) + count;
    if (transcript.kind !== 'other') transcripts.add(transcript.id);
    if (transcript.agentId === null) mainCalls += count;
    else subagentCalls += count;
  }
  const lastUsed = iso(lastUseOf(uses));
  return { calls: mainCalls + subagentCalls, transcripts: transcripts.size, mainCalls, subagentCalls, lastUsed, trend };
}
