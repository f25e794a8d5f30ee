/* Every template sees these as plain names, beside `result`, `data`, `command`, `projectName` and its own `it`. */

export { KEEP_HISTORY } from '../audits/coverage.ts';
export { whyDear } from '../audits/dear-sessions.ts';
export { topFindings } from '../audits/ranking.ts';
export { TABLES } from '../audits/result.ts';
export { describeAddition, sessionAnchor } from '../audits/spend/wording.ts';
export { heaviest } from '../audits/startup/parts.ts';
export { spendGaps, verdictLines } from '../audits/verdict.ts';
export { SOURCE_LABELS } from '../ledger/sources.ts';
export { ENOUGH_TO_COMPARE } from '../plan/spend-change.ts';
export { auditOf, chapters } from './chapters.ts';
export { gridOf } from './grid.ts';
export { filterNote, headline, MARKS, sizeInWords } from './headline.ts';
export * from './live-helpers.ts';
export { tickedAtFirst } from './page-data.ts';
export { decisionsOf } from './views/decisions.ts';
export * from './views/pictures.ts';
export { profileGrid } from './views/profile-grid.ts';
export * from './views/spend.ts';
