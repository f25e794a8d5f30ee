import { Chart, type ChartDataset, Filler, LineController, LineElement, PointElement, type PointStyle } from 'chart.js';
import type { CurveSpec } from '../src/report/chart.ts';
import { about, number } from '../src/support/format.ts';
import { COMPACT, LEGEND } from './chart-style.ts';

Chart.register(Filler, LineController, LineElement, PointElement);

type Point = { x: number; y: number; note?: string };

/** A conversation's context, stacked by source, under a row of marks for its compactions and rebuilds. */
export function drawCurve(canvas: HTMLCanvasElement, spec: CurveSpec, colour: (name: string) => string): void {
  const layers = spec.layers.map(
    (layer, index): ChartDataset<'line', Point[]> => ({
      label: layer.name,
      data: layer.tokens.map((y, point) => ({ x: spec.requests[point] ?? 0, y })),
      backgroundColor: colour(layer.colour),
      borderWidth: 0,
      fill: index === 0 ? 'origin' : '-1',
      pointStyle: 'rect',
      // A single request has no area to fill.
      pointRadius: spec.requests.length > 1 ? 0 : 5,
    }),
  );
  const marks = (
    label: string,
    pointStyle: PointStyle,
    name: string,
    data: Point[],
  ): ChartDataset<'line', Point[]> => ({
    label,
    data,
    yAxisID: 'marks',
    showLine: false,
    clip: false,
    pointStyle,
    pointRadius: 5,
    borderWidth: 0,
    backgroundColor: colour(name),
  });
  const compactions = spec.compactions.map((x) => ({ x, y: 1, note: 'just before' }));
  const rebuilds = spec.rebuilds.map(({ request, note }) => ({ x: request, y: 0.95, note }));
  new Chart<'line', Point[]>(canvas, {
    type: 'line',
    data: {
      datasets: [
        ...layers,
        marks('Compaction', 'rectRot', 'text', compactions),
        marks('Cache rebuilt', 'triangle', 'save', rebuilds),
      ].filter(({ data }) => data.length > 0),
    },
    options: {
      locale: 'en-US',
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'nearest', axis: 'x', intersect: false },
      scales: {
        x: {
          type: 'linear',
          min: 0,
          max: spec.requests.at(-1),
          grid: { display: false },
          title: { display: true, text: 'Request' },
          ticks: { precision: 0, maxRotation: 0, includeBounds: false },
        },
        y: {
          stacked: true,
          beginAtZero: true,
          grace: '12%',
          border: { display: false },
          title: { display: true, text: 'Tokens' },
          ticks: { maxTicksLimit: 6, callback: (value) => COMPACT.format(Number(value)) },
        },
        marks: { axis: 'y', display: false, min: 0, max: 1 },
      },
      plugins: {
        legend: { ...LEGEND, labels: { ...LEGEND.labels, usePointStyle: true } },
        tooltip: {
          callbacks: {
            title: ([first]) => `Request ${number(first?.parsed.x ?? 0)}`,
            label: ({ dataset, raw }) => `${dataset.label}: ${(raw as Point).note ?? about((raw as Point).y)}`,
          },
        },
      },
    },
  });
}
