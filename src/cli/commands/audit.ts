import { resultOf } from '../../audits/result.ts';
import { renderReport } from '../../report/render.ts';
import { auditData } from '../audit-data.ts';
import type { Options } from '../options.ts';
import { commandFor, cronCommandFor } from '../own-command.ts';
import { reportFileFor, writeReport } from '../report-file.ts';
import { summaryOf } from '../summary.ts';
import { notice, print, printJson } from '../terminal.ts';

export async function auditCommand(options: Options): Promise<void> {
  const file = reportFileFor(options);
  const result = resultOf(await auditData(options), { demo: options.demo ?? false, redacted: options.redact ?? false });
  if (!options.json || options.out !== undefined || options.open)
    writeReport(file, renderReport(result, commandFor(options), cronCommandFor(options)));
  if (options.json) printJson(result);
  else print(...summaryOf(result, file, commandFor(options), cronCommandFor(options)));
  if (!options.open) return;
  const { default: open } = await import('open');
  const giveUp = (): void => notice(`No browser could be started. Open ${file} yourself.`);
  await open(file).then((browser) => browser.on('error', giveUp), giveUp);
}
