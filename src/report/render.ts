import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import templates from 'compiled-templates';
import { projectNamesIn } from '../audits/project-name.ts';
import type { AuditResult } from '../audits/result.ts';
import { distFile } from '../support/dist-file.ts';
import { rendererOf } from './engine.ts';
import { packPageData } from './pack.ts';

/** The whole report as one page. `command` is how the reader calls this program. */
export function renderReport(result: AuditResult, command: string, cronCommand: string): string {
  const [script, style] = ['report.js', 'style.css'].map((name) =>
    readFileSync(distFile(`public/${name}`), 'utf8'),
  ) as [string, string];
  const data = packPageData(result, command);
  const projectName = projectNamesIn(result);
  return rendererOf(templates, { result, data, command, cronCommand, projectName })('/report', {
    style,
    script,
    scriptHash: hash('sha256', script, 'base64'),
    json: JSON.stringify(data).replaceAll('<', '\\u003c'),
  });
}
