import path from 'node:path';
import { resultOf } from '../../audits/result.ts';
import { renderReport } from '../../report/render.ts';
import { shellWord } from '../../support/format.ts';
import { auditData } from '../audit-data.ts';
import type { Options } from '../options.ts';
import { reportFileFor, writeReport } from '../report-file.ts';
import { summaryOf } from '../summary.ts';
import { notice, print, printJson } from '../terminal.ts';

/** The command that reaches the same history again. A report for sharing leaves the paths out. */
function commandFor({ configDir = [], db, redact, demo }: Options): string {
  const option = (name: string, value: string): string => `--${name} ${shellWord(path.resolve(value))}`;
  const places =
    redact || demo
      ? []
      : [...configDir.map((dir) => option('config-dir', dir)), ...(db === undefined ? [] : [option('db', db)])];
  return ['cc-tool-audit', ...places].join(' ');
}

export async function auditCommand(options: Options): Promise<void> {
  const file = reportFileFor(options);
  const result = resultOf(await auditData(options), { demo: options.demo ?? false, redacted: options.redact ?? false });
  if (!options.json || options.out !== undefined || options.open)
    writeReport(file, renderReport(result, commandFor(options)));
  if (options.json) printJson(result);
  else print(...summaryOf(result, file, commandFor(options)));
  if (!options.open) return;
  const { default: open } = await import('open');
  const giveUp = (): void => notice(`No browser could be started. Open ${file} yourself.`);
  await open(file).then((browser) => browser.on('error', giveUp), giveUp);
}
