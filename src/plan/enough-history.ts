import type { Transcript } from '../evidence/transcript.ts';
import { DAY_MS } from '../support/format.ts';

export const NEEDED = { sessions: 20, projectSessions: 10, days: 14 };

/** How much more history an action waits for. */
export interface Shortfall {
  count: number;
  of: 'session' | 'run';
  days: number;
}

const ORDINARY_GAP_MS = 7 * DAY_MS;

/** From the first start to the last. One that stands further off than a week, and than all the others span, may be misdated, and is left out. */
function daysCovered(conversations: readonly Transcript[]): number {
  const starts = conversations.flatMap(({ startedAt }) => startedAt || []);
  const [first = 0, second = first] = starts;
  const [last = 0, lastButOne = last] = starts.slice(-2).reverse();
  const isFar = (gap: number): boolean => starts.length > 2 && gap > Math.max(ORDINARY_GAP_MS, lastButOne - second);
  const from = isFar(second - first) ? second : first;
  const to = isFar(last - lastButOne) ? lastButOne : last;
  return (to - from) / DAY_MS;
}

/** What these conversations, oldest first, lack of a number and of the days. Undefined if they are enough. */
export function shortfallOf(
  conversations: readonly Transcript[],
  needed: number,
  of: Shortfall['of'],
  neededDays = NEEDED.days,
): Shortfall | undefined {
  const count = Math.max(0, needed - conversations.length);
  const days = Math.max(0, Math.ceil(neededDays - daysCovered(conversations)));
  return count + days > 0 ? { count, of, days } : undefined;
}
