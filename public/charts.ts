import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from 'chart.js';
import type { ChartSpec, CurveSpec } from '../src/report/chart.ts';
import { printable } from '../src/support/format.ts';
import { COMPACT, LEGEND } from './chart-style.ts';
import { drawCurve } from './curve.ts';
import { all, isOnShow } from './dom.ts';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);

function drawBars(canvas: HTMLCanvasElement, spec: ChartSpec, colour: (name: string) => string): void {
  const { unit, labels, series, upright } = spec;
  // Chart.js gives labels a third of the width at most, and clips the rest.
  const longest = Math.max(12, Math.floor((canvas.parentElement?.clientWidth ?? 0) / 21));
  const shortened = (label: string): string => (label.length > longest ? `…${label.slice(1 - longest)}` : label);
  const valueAxis = {
    stacked: true,
    beginAtZero: true,
    border: { display: false },
    title: { display: true, text: unit },
    ticks: {
      maxTicksLimit: 6,
      precision: series.every(({ values }) => values.every(Number.isInteger)) ? 0 : undefined,
      maxRotation: 0,
      callback: (value: string | number) => COMPACT.format(Number(value)),
    },
  };
  const labelAxis = {
    stacked: true,
    grid: { display: false },
    ticks: {
      autoSkip: Boolean(upright),
      autoSkipPadding: 16,
      maxRotation: 0,
      callback: (index: string | number) => shortened(printable(labels[Number(index)] ?? '')),
    },
  };
  new Chart(canvas, {
    type: 'bar',
    data: {
      labels: labels.map(printable),
      datasets: series.map(({ name, values, colour: own }, index) => ({
        label: name,
        data: values,
        backgroundColor: colour(own ?? `series-${index + 1}`),
        maxBarThickness: upright ? 28 : 16,
      })),
    },
    options: {
      locale: 'en-US',
      indexAxis: upright ? 'x' : 'y',
      animation: false,
      maintainAspectRatio: false,
      scales: upright ? { x: labelAxis, y: valueAxis } : { x: valueAxis, y: labelAxis },
      plugins: { legend: { ...LEGEND, display: series.length > 1 } },
    },
  });
}

function draw(canvas: HTMLCanvasElement): void {
  const spec: ChartSpec | CurveSpec = JSON.parse(canvas.dataset.chart ?? '');
  const style = getComputedStyle(canvas);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`);
  Object.assign(Chart.defaults, { color: colour('muted'), borderColor: colour('line') });
  Chart.defaults.font.family = style.fontFamily;
  if ('layers' in spec) drawCurve(canvas, spec, colour);
  else drawBars(canvas, spec, colour);
}

/** Draws the charts that are on show and not drawn yet. */
export function drawCharts(): void {
  for (const canvas of all<HTMLCanvasElement>('canvas[data-chart]')) {
    if (isOnShow(canvas) && !Chart.getChart(canvas)) draw(canvas);
  }
}

export function redrawCharts(): void {
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  drawCharts();
}
