/** What `public/charts.ts` draws. Each series has a value for each label. */
export interface ChartSpec {
  unit: string;
  labels: string[];
  /** A colour is the name of a CSS variable. */
  series: { name: string; values: number[]; colour?: string }[];
  /** Labels run along the bottom, as dates do. */
  upright?: boolean;
}

/** What `public/curve.ts` draws. Each layer has tokens for each of `requests`. */
export interface CurveSpec {
  requests: number[];
  layers: { name: string; colour: string; tokens: number[] }[];
  compactions: number[];
  rebuilds: { request: number; note: string }[];
}

/** A bar chart as it is declared: a bar a row, stacked by series. */
export interface Bars<Row> {
  title: string;
  unit: string;
  rows: readonly Row[];
  label: (row: Row) => string;
  series: Record<string, (row: Row) => number>;
  upright?: boolean;
}

/** Null where there would be a single bar of a single colour, which shows nothing. */
export function barChart<Row>({
  unit,
  upright,
  rows,
  label,
  series,
}: Bars<Row>): { spec: ChartSpec; height: number } | null {
  const stacked = Object.entries(series).map(([name, value]) => ({ name, values: rows.map(value) }));
  if (rows.length * stacked.length < 2) return null;
  return {
    spec: { unit, upright, labels: rows.map(label), series: stacked },
    // On a phone, a legend may need a line for each series.
    height: upright ? 240 : 64 + rows.length * 24 + (stacked.length > 1 ? stacked.length * 18 : 0),
  };
}
