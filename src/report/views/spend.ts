/* The pictures and lists of the Spend chapter. */
import type { AuditResult } from '../../audits/result.ts';
import { remedyFor } from '../../audits/spend/result-remedies.ts';
import { SOURCE_LABELS, SOURCES } from '../../ledger/sources.ts';
import { sum, unique } from '../../support/collections.ts';
import { about, usd } from '../../support/format.ts';
import type { ChartSpec, CurveSpec } from '../chart.ts';
import { timeAxis } from './time-axis.ts';

type Chart<Spec> = { title: string; spec: Spec; height: number };

const toCents = (value: number): number => Number(value.toFixed(value < 1 ? 4 : 2));

export function spendChart({ spend: { byDay } }: AuditResult): Chart<ChartSpec> | null {
  const { step, labels, buckets } = timeAxis(byDay, ({ day }) => day);
  const spent = buckets.map((days) =>
    Map.groupBy(
      days.flatMap(({ bySource }) => bySource),
      ({ source }) => source,
    ),
  );
  const series = SOURCES.filter((source) => spent.some((own) => own.has(source))).map((source) => ({
    name: SOURCE_LABELS[source],
    colour: `source-${source}`,
    values: spent.map((own) => toCents(sum(own.get(source) ?? [], (row) => row.usd))),
  }));
  if (series.length === 0) return null;
  const spec = { unit: `US dollars a ${step}`, upright: true, labels, series };
  return { title: `Spend by ${step} and source`, spec, height: 280 };
}

export function windowChart({ windows, limitHits }: AuditResult): Chart<ChartSpec> | null {
  const moments = [
    ...windows.peaks.map(({ endedAt, usd: spent }) => ({ at: endedAt, spent, isHit: false })),
    ...limitHits.map(({ at }) => ({ at, spent: 0, isHit: true })),
  ];
  const { step, labels, buckets } = timeAxis(moments, ({ at }) => at);
  if (labels.length < 2 || windows.medianUsd === null) return null;
  const seriesOf = (name: string, colour: string, hasHit: boolean) => ({
    name,
    colour,
    values: buckets.map((own) =>
      own.some(({ isHit }) => isHit) === hasHit ? toCents(Math.max(0, ...own.map(({ spent }) => spent ?? 0))) : 0,
    ),
  });
  const series = [seriesOf(`A ${step}’s dearest five hours`, 'series-2', false)];
  if (limitHits.length > 0) series.push(seriesOf(`The same, in a ${step} with a limit hit`, 'fault', true));
  const spec = { unit: 'US dollars in five hours', upright: true, labels, series };
  return { title: `The dearest five hours of each ${step}`, spec, height: 240 };
}

export function curveChart({ curve }: NonNullable<AuditResult['dearSessions'][number]['main']>): Chart<CurveSpec> {
  const spec: CurveSpec = {
    requests: curve.requests,
    layers: curve.series.map(({ source, tokens }) => ({
      name: SOURCE_LABELS[source],
      colour: `source-${source}`,
      tokens,
    })),
    compactions: curve.compactions,
    rebuilds: curve.rebuilds.map(({ request, cause, tokens, usd: lost }) => ({
      request,
      note: `${cause}, ${about(tokens)} tokens${lost === null ? '' : `, ${usd(lost)}`}`,
    })),
  };
  return { title: 'The context of each request, by source', spec, height: 280 };
}

const DEAREST_KINDS = 3;

/** Each remedy once, with the dear tools that it is for. */
export function resultRemedies({ heavyResults, dearestResults }: AuditResult): { remedy: string; tools: string[] }[] {
  const dear = [...heavyResults.slice(0, DEAREST_KINDS).filter((row) => row.usd), ...dearestResults];
  const byRemedy = Map.groupBy(unique(dear.map(({ tool }) => tool)), (tool) => remedyFor(tool).short);
  return [...byRemedy].map(([remedy, tools]) => ({ remedy, tools }));
}
