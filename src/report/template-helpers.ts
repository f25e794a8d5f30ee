/* Every template sees these as plain names, beside `result`, `command`, `projectName` and its own `it`. */

export { KEEP_HISTORY } from '../audits/coverage.ts';
export { ALL_AUDITS, TABLES, TOP_FINDINGS } from '../audits/result.ts';
export { heaviest } from '../audits/startup.ts';
export { isStartupAction, snippetsOf } from '../plan/action.ts';
export * from '../support/collections.ts';
export * from '../support/format.ts';
export { cellOf, NUMERIC_FORMATS, tableClass } from './cells.ts';
export { headline, MARKS } from './headline.ts';
export { applyCommand, segmentsOf } from './page-data.ts';

/** These keep the page small on any history. `query` has every row. */
export const LIMITS = { rows: 250, sessions: 500, treeRuns: 40, projects: 20, parts: 50, gridProjects: 8 };
