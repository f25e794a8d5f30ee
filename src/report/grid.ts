import type { Table } from '../audits/audit.ts';
import { type Cell, cellOf, NUMERIC_FORMATS } from './cells.ts';

/** These keep the page small on any history. `query` has every row, and the page says so. */
export const LIMITS = {
  rows: 500,
  sessions: 500,
  treeRuns: 40,
  gridProjects: 8,
  actions: 100,
  agentTypes: 6,
  agentParts: 120,
  filesAtOnce: 5,
};

/** A table, ready to print. */
export interface Grid {
  name: string;
  caption: string;
  columns: { heading: string; style: string }[];
  rows: Cell[][];
  allRows: number;
}

/** A long table gets a filter, and folds to ten rows. Hiding only a few would not be worth a click. */
export function tableClass(rows: readonly unknown[]): string {
  return rows.length > 13 ? 'table long' : 'table';
}

export function gridOf(
  { caption, columns }: Pick<Table<never>, 'caption' | 'columns'>,
  { name, rows, omit, limit }: { name: string; rows: readonly object[]; omit?: string[]; limit?: number },
  projectName: (project: string) => string,
): Grid {
  const shown = Object.entries(columns).filter(([field]) => !omit?.includes(field));
  return {
    name,
    caption,
    columns: shown.map(([, [heading, format]]) => ({ heading, style: NUMERIC_FORMATS.has(format) ? 'n' : format })),
    rows: rows
      .slice(0, limit ?? LIMITS.rows)
      .map((row) =>
        shown.map(([field, [, format]]) => cellOf(row as Record<string, unknown>, field, format, projectName)),
      ),
    allRows: rows.length,
  };
}
