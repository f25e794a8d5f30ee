import path from 'node:path';
import { resultOf } from '../../audits/result.ts';
import { renderReport } from '../../report/render.ts';
import { shellWord } from '../../support/format.ts';
import { auditData } from '../audit-data.ts';
import type { Options } from '../options.ts';
import { reportFileFor, writeReport } from '../report-file.ts';
import { summaryOf } from '../summary.ts';
import { notice, print, printJson } from '../terminal.ts';

/**
 * The command that reaches the same history again. A demo, or a report for sharing, is not about its reader's setup, so
 * its commands keep the option with which all that would write there is refused.
 */
function commandFor({ configDir = [], db, redact, demo }: Options): string {
  if (demo || redact) return `cc-tool-audit ${demo ? '--demo' : '--redact'}`;
  const option = (name: string, value: string): string => `--${name} ${shellWord(path.resolve(value))}`;
  const places = [
    ...configDir.map((dir) => option('config-dir', dir)),
    ...(db === undefined ? [] : [option('db', db)]),
  ];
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
