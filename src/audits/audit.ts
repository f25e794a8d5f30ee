import type { Evidence, Gatherer } from '../evidence/evidence.ts';

/** The results of an audit's `gathers`, under their names. */
export type Gathered<Gathers extends Record<string, Gatherer<unknown>>> = {
  [Name in keyof Gathers]: Awaited<ReturnType<Gathers[Name]>>;
};

/** Among faults, these come before any count of failed runs. */
export const URGENCY = { settingsIgnored: 4e9, historyAtRisk: 3e9, missedSinceRemoval: 2e9, noEffect: 1e9 };

/** Somewhere to look. */
export interface Location {
  file: string | null;
  line?: number | null;
  /** The file is no longer on disk. */
  gone?: boolean;
}

/** Something to do. Findings are ranked within a unit, never across units. */
export interface Finding {
  title: string;
  evidence: string;
  unit: 'tokens' | 'usd' | 'faults' | 'ms' | 'times';
  value: number | null;
  /** The value with its unit, in words. */
  impact: string;
  /** What to do, where no action does it. */
  advice?: string;
  /** What follows the program's name in a command that mends it. */
  command?: string;
  /** The files that the advice speaks of, each under its label. */
  locations?: Record<string, Location>;
  /** The id of the element that holds its evidence, where that is narrower than its audit's section. */
  anchor?: string;
  actions?: string[];
}

export type CellFormat =
  | 'text'
  | 'prose'
  | 'number'
  | 'percent'
  | 'usd'
  | 'duration'
  | 'date'
  | 'time'
  | 'path'
  | 'project'
  | 'owner'
  | 'trend'
  | 'flag';

/** Its columns are what the report shows and what `query` gives by default. */
export interface Table<Data> {
  caption: string;
  /** Why it may have no rows. */
  empty: string;
  rows: (data: Data) => readonly object[];
  columns: Record<string, [heading: string, format: CellFormat]>;
}

/** Declares a table, and checks its columns against its rows. */
export function table<Data, Row extends object>(spec: {
  caption: string;
  empty: string;
  rows: (data: Data) => readonly Row[];
  columns: { [Key in keyof Row]?: [heading: string, format: CellFormat] };
}): Table<Data> {
  return spec as Table<Data>;
}

/**
 * One question. `run` gives plain data, whose keys go to the top of the JSON. All that puts a name into words comes
 * from that data afterwards, so that `--redact` has only the data to clean.
 */
export interface Audit<Data extends object> {
  /** Also the name of its template and of its link in the report. */
  id: string;
  question: string;
  gathers?: Record<string, Gatherer<unknown>>;
  /** Pure. It takes `Gathered<typeof gathers>`. */
  run(gathered: never, evidence: Evidence): Data;
  answer(data: Data): string;
  findings?(data: Data): Finding[];
  tables: Record<string, Table<Data>>;
}

export type DataOf<Run> = Run extends (gathered: never, evidence: Evidence) => infer Data ? Data : never;
