// npm run bench -- [CONFIG_DIR] [--ten-times CONFIG_DIR] [--runs N] [--sessions N]
// Times the built command in turns with ccusage. Config folders are only read; with none, both histories are generated.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { columns } from '../../src/cli/terminal.ts';
import { writeDemoHome } from '../../src/demo/demo-home.ts';
import { median } from '../../src/support/collections.ts';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { casesFor } from './cases.ts';
import { shortcutRows } from './shortcuts.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '5' },
    sessions: { type: 'string', default: '1000' },
    'ten-times': { type: 'string' },
  },
});
const runs = Number(values.runs);
const scratch = mkdtempSync(path.join(tmpdir(), 'cc-tool-audit-bench-'));
const named = (dir) => dir && path.resolve(process.env.INIT_CWD ?? '', dir);

function generated(name, sessions) {
  writeDemoHome(path.join(scratch, name), sessions);
  return path.join(scratch, name, '.claude');
}

function tableOf(cases) {
  // The first round only fills the page cache.
  const [, ...rounds] = Array.from({ length: runs + 1 }, () => new Map(cases.map(({ name, run }) => [name, run()])));
  const medianOf = (name) => median(rounds.map((round) => round.get(name).ms));
  const rows = cases.map(({ name, against, most, megabytes }) => {
    const peak = Math.max(...rounds.map((round) => round.get(name).megabytes));
    const ratio = against && medianOf(name) / medianOf(against);
    const misses = [ratio > most && 'time', peak > megabytes && 'memory'].filter(Boolean);
    return [
      name,
      `${Math.round(medianOf(name))} ms`,
      against ? `${ratio.toFixed(2)}×` : '',
      against ?? '',
      peak ? `${Math.round(peak)} MB` : '',
      most ? `${most}×, ${megabytes} MB` : '',
      most ? (misses.length > 0 ? `misses ${misses.join(' and ')}` : 'met') : '',
    ];
  });
  return columns([['Case', 'Time', 'Ratio', 'to', 'Peak memory', 'At most', ''], ...rows], [1, 2, 4]);
}

async function timeToPaint(report) {
  const times = [];
  for (let run = 0; run < runs; run += 1) {
    const browser = await launchChromium();
    const page = await browser.newPage();
    await page.goto(pathToFileURL(report).href);
    times.push(
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())))),
    );
    await browser.close();
  }
  return `, painted and usable after ${Math.round(median(times))} ms in Chromium`;
}

try {
  const sessions = Number(values.sessions);
  const configDir = named(positionals[0]) ?? generated('usual', sessions);
  const tenTimesDir = named(values['ten-times']) ?? (positionals[0] ? undefined : generated('large', 10 * sessions));
  const { cases, report } = casesFor(scratch, configDir, tenTimesDir);
  console.log(`Medians of ${runs} on ${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}\n`);
  console.log(tableOf(cases).join('\n'));
  if (!tenTimesDir) console.log('\nTen times the history was not measured. Name one with --ten-times.');
  console.log(
    `\nThe report is ${(statSync(report).size / 1e6).toFixed(2)} MB${chromiumPath ? await timeToPaint(report) : ''}.`,
  );
  console.log(`\n${columns(shortcutRows(configDir), [1, 2, 3, 4]).join('\n')}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
