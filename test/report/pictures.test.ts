import { expect, test } from 'vitest';
import { barChart } from '../../src/report/chart.ts';
import { coverageChart, modelChart } from '../../src/report/views/pictures.ts';

const firstBar = (bars) => barChart(bars).spec.series.map(({ values }) => values[0]);

test('a share that is known of no session is 0, not a rounding error below it', () => {
  const coverage = { sessions: 176, sessionsFromTable: 123, sessionsWithoutSchemas: 53, subagents: 0, requests: 0 };
  expect(firstBar(coverageChart({ coverage }))).toEqual([0, 69.8, 30.1]);
});

test('runs whose work is unknown are not drawn as other work', () => {
  const byFamily = [{ family: 'opus', runs: 28, mechanical: 5, leaks: 3, workUnknown: 17 }];
  expect(firstBar(modelChart({ subagents: { byFamily } }))).toEqual([2, 6, 3, 17]);
});
