import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import templates from 'compiled-templates';
import { Eta } from 'eta/core';
import { type AuditResult, verdictOf } from '../audits/result.ts';
import { distFile } from '../support/dist-file.ts';
import { printable } from '../support/format.ts';
import { projectNamer } from './cells.ts';
import type { PageData } from './page-data.ts';
import { LIMITS } from './template-helpers.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Anything but printable ASCII with no meaning in HTML. */
const UNUSUAL = /[^\n !#-%(-;=?-~]/;
const EVERY_UNUSUAL = new RegExp(UNUSUAL, 'g');

function escapeHtml(value: unknown): string {
  const text = String(value);
  return UNUSUAL.test(text) ? text.replace(EVERY_UNUSUAL, (found) => ENTITIES[found] ?? printable(found)) : text;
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
    readFileSync(distFile(`public/${name}`), 'utf8'),
  ) as [string, string];
  const projectName = projectNamer(result.sessions.flatMap(({ project }) => project ?? []));
  const eta = Object.assign(new Eta({ escapeFunction: escapeHtml }), { page: { result, command, projectName } });
  for (const [name, template] of Object.entries(templates)) eta.loadTemplate(name, template);
  return eta.render('/report', {
    style,
    script,
    scriptHash: hash('sha256', script, 'base64'),
    data: JSON.stringify(pageData(result, command)).replaceAll('<', '\\u003c'),
  });
}
