/* The templates that the browser also draws see these as plain names, beside `data`, `command` and their own `it`. */

export * from '../support/format.ts';
export { shortPath } from './cells.ts';
export { barChart } from './chart.ts';
export { LIMITS, tableClass } from './grid.ts';
export { filesOf, namingCommand, planCommand, snippetsFor } from './selection.ts';
export { partsGrid, startupStacks } from './views/first-request.ts';
export { spendStacks, tickedSaving } from './views/spend-bars.ts';
