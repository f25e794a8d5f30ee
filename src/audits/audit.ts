import type { Evidence, Gatherer } from '../evidence/evidence.ts';
import type { ProjectName } from './project-name.ts';

/** The results of an audit's `gathers`, under their names. */
export type Gathered<Gathers extends Record<string, Gatherer<unknown>>> = {
  [Name in keyof Gathers]: Awaited<ReturnType<Gathers[Name]>>;
};

/** The faults that come before all others, gravest first. */
export const FAULTS = ['hurt', 'settings-ignored', 'history-at-risk', 'missed-since-removal', 'no-effect'] as const;

/** Somewhere to look. */
export interface Location {
  file: string | null;
  line?: number | null;
  /** The file is no longer on disk. */
  gone?: boolean;
}

/** Something to do. `ranking.ts` puts findings in order. */
export interface Finding {
  title: string;
  evidence: string;
  unit: 'tokens' | 'usd' | 'faults' | 'ms' | 'times';
  value: number | null;
  fault?: (typeof FAULTS)[number];
  /** For a saving in tokens: what they cost over the period, at list price. */
  savedUsd?: number | null;
  /** Set for a saving that comes from a replay, which assumes the same work. */
  basis?: 'measured' | 'modelled';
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
  | 'source'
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
  /** Set where the answer does not follow `--since`, `--until` and `--project`. */
  isUnfiltered?: true;
  gathers?: Record<string, Gatherer<unknown>>;
  /** Pure. It takes `Gathered<typeof gathers>`. */
  run(gathered: never, evidence: Evidence): Data;
  answer(data: Data, nameOf: ProjectName): string;
  findings?(data: Data, nameOf: ProjectName): Finding[];
  tables: Record<string, Table<Data>>;
}

export type DataOf<Run> = Run extends (gathered: never, evidence: Evidence) => infer Data ? Data : never;
