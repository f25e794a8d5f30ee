import { DAY_MS, date, startOfDay } from '../../support/format.ts';

const MOST_DAYS = 100;

/** Rows by day, or by week over a long span. A step with nothing in it keeps its place. */
export function timeAxis<Row>(rows: readonly Row[], timeOf: (row: Row) => string) {
  const dayOf = (row: Row): number => startOfDay(Date.parse(timeOf(row)));
  const days = rows.map(dayOf);
  const first = Math.min(...days);
  // Rounding absorbs the hour that summer time adds or takes.
  const daysAfterFirst = (day: number): number => Math.round((day - first) / DAY_MS);
  const span = rows.length === 0 ? 0 : daysAfterFirst(Math.max(...days)) + 1;
  const stepDays = span > MOST_DAYS ? 7 : 1;
  const bySteps = Map.groupBy(rows, (row) => Math.floor(daysAfterFirst(dayOf(row)) / stepDays));
  const steps = Array.from({ length: Math.ceil(span / stepDays) }, (_, step) => step);
  return {
    step: stepDays === 1 ? 'day' : 'week',
    labels: steps.map((step) => date(first + (step * stepDays + 0.5) * DAY_MS)),
    buckets: steps.map((step) => bySteps.get(step) ?? []),
  };
}
