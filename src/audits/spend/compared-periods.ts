import type { History } from '../../evidence/history.ts';
import { count } from '../../support/collections.ts';
import { DAY_MS } from '../../support/format.ts';

/** `to` is exclusive. */
export interface Span {
  from: number;
  to: number;
}

/** Whole weeks, so that both sides have as many working days. */
const LENGTHS_IN_DAYS = [28, 14, 7];
/** A session that ends this long after the newest one began has a wrong date in it. */
const LONGEST_SESSION_MS = 30 * DAY_MS;
const STRAY_SESSIONS = 2;

function endingAt(to: number, length: number): [current: Span, before: Span] {
  return [
    { from: to - length, to },
    { from: to - 2 * length, to: to - length },
  ];
}

/** The pairs of periods that could be compared, best first. With no `--since` the period is all history, so its last weeks stand in. */
export function periodsToCompare({ filter, period, now }: History): [current: Span, before: Span][] {
  if (!period) return [];
  const last = period.to - now > LONGEST_SESSION_MS ? now + DAY_MS : period.to;
  if (filter.since === null) return LENGTHS_IN_DAYS.map((days) => endingAt(last + 1, days * DAY_MS));
  // The days after the history's end are no part of the period.
  const end = filter.since + Math.ceil((Math.max(last, now) + 1 - filter.since) / DAY_MS) * DAY_MS;
  const to = Math.min(filter.until ?? end, end);
  return [endingAt(to, to - filter.since)];
}

/** A history that begins later would make the span look cheap, and a stray session or two before it are no history. */
export function isCovered({ from, to }: Span, sessionStarts: readonly number[]): boolean {
  const earlier = count(sessionStarts, (time) => time < from);
  const firstDayEnd = from + Math.min(DAY_MS, (to - from) / 4);
  return earlier > STRAY_SESSIONS || sessionStarts.some((time) => time >= from - DAY_MS && time <= firstDayEnd);
}
