import type { History } from '../../evidence/history.ts';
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
  const to = filter.until ?? filter.since + Math.ceil((last + 1 - filter.since) / DAY_MS) * DAY_MS;
  return [endingAt(to, to - filter.since)];
}
