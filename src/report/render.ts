import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Eta } from 'eta';
import { KEEP_HISTORY } from '../audits/coverage.ts';
import { ALL_AUDITS, type AuditResult, TABLES, TOP_FINDINGS, verdictOf } from '../audits/result.ts';
import { heaviest } from '../audits/startup.ts';
import * as collections from '../collections.ts';
import * as format from '../format.ts';
import { packageFile } from '../package-file.ts';
import { isStartupAction, snippetsOf } from '../plan/action.ts';
import { cellOf, NUMERIC_FORMATS, projectNamer, tableClass } from './cells.ts';
import { headline, MARKS } from './headline.ts';
import { applyCommand, type PageData, segmentsOf } from './page-data.ts';

/** These keep the page small on any history. `query` has every row. */
const LIMITS = { rows: 250, sessions: 500, treeRuns: 40, projects: 20, parts: 50, gridProjects: 8 };

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

function escapeHtml(value: unknown): string {
  return String(value).replace(/[&<>"']|[^\n -~]/g, (character) => ENTITIES[character] ?? format.printable(character));
}

function pageData(result: AuditResult, command: string): PageData {
  return {
    command,
    actions: result.actions.map(({ id, kind, target, file, bySwitch }) => ({ id, kind, target, file, bySwitch })),
    startups: result.startup.slice(0, LIMITS.projects).map((startup) => {
      const { tokens, listingBudget, parts } = startup;
      return { verdict: verdictOf(result, result.findings, startup), tokens, listingBudget, parts };
    }),
  };
}

/** The whole report as one page. `command` is how the reader calls this program. */
export function renderReport(result: AuditResult, command: string): string {
  const [script, style] = ['report.js', 'style.css'].map((name) =>
    readFileSync(packageFile(`dist/public/${name}`), 'utf8'),
  ) as [string, string];
  // Templates see these as plain names, beside their own `it`.
  const scope = {
    ...format,
    ...collections,
    result,
    command,
    ALL_AUDITS,
    TABLES,
    TOP_FINDINGS,
    LIMITS,
    MARKS,
    NUMERIC_FORMATS,
    KEEP_HISTORY,
    applyCommand,
    cellOf,
    headline,
    heaviest,
    isStartupAction,
    projectName: projectNamer(result.sessions.flatMap(({ project }) => project ?? [])),
    segmentsOf,
    snippetsOf,
    tableClass,
  };
  const eta = new Eta({
    views: packageFile('templates'),
    cache: true,
    escapeFunction: escapeHtml,
    functionHeader: `const { ${Object.keys(scope).join(', ')} } = this.scope;`,
  });
  return Object.assign(eta, { scope }).render('report', {
    style,
    script,
    scriptHash: createHash('sha256').update(script).digest('base64'),
    data: JSON.stringify(pageData(result, command)).replaceAll('<', '\\u003c'),
  });
}
