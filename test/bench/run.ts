// npm run bench -- [CONFIG_DIR] [--runs N] [--sessions N]
// Times the built command in turns with ccusage. The config folder is only read; with none, a history is generated.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { columns } from '../../src/cli/terminal.ts';
import { writeDemoHome, writeFiles } from '../../src/demo/demo-home.ts';
import { demoSession } from '../../src/demo/sessions.ts';
import { median } from '../../src/support/collections.ts';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { installAside } from '../support/install.js';
import { shortcutRows } from './shortcuts.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '5' }, sessions: { type: 'string', default: '2000' } },
});
const scratch = mkdtempSync(path.join(tmpdir(), 'cc-tool-audit-bench-'));
const inScratch = (name) => path.join(scratch, name);
const configDir = positionals[0]
  ? path.resolve(process.env.INIT_CWD ?? '', positionals[0])
  : inScratch('generated/.claude');
const ccusage = path.join(installAside('ccusage@20.0.24'), '.bin/ccusage');
const env = {
  PATH: process.env.PATH,
  HOME: scratch,
  CLAUDE_CONFIG_DIR: configDir,
  CC_TOOL_AUDIT_MANAGED_DIR: inScratch('managed'),
};
const report = inScratch('report.html');

function time(program, args) {
  const started = performance.now();
  const { status, stderr } = spawnSync(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return { ms: performance.now() - started };
}

function audit(db, ...args) {
  const { ms } = time(process.execPath, [
    '--require',
    inScratch('peak.cjs'),
    'dist/cli.js',
    '--db',
    inScratch(db),
    ...args,
  ]);
  return { ms, megabytes: Number(readFileSync(inScratch('peak'), 'utf8')) / 1024 };
}

function firstRun(db, ...args) {
  rmSync(inScratch(db), { force: true });
  return audit(db, ...args);
}

let added = 0;
function withNewSession() {
  const transcripts = demoSession(scratch, 1e6 + ++added, 2e6, Date.now());
  writeFiles(
    inScratch('linked/projects'),
    Object.fromEntries(transcripts.map((transcript) => [transcript.path, String(transcript)])),
  );
  return audit('linked.db', '--config-dir', inScratch('linked'), '--out', inScratch('other.html'));
}

const CASES = [
  ['ccusage', 'ccusage', () => time(ccusage, ['claude', 'daily', '--offline', '--json'])],
  ['First run', 'ccusage', () => firstRun('large.db', '--out', report)],
  ['Again, unchanged', 'ccusage', () => audit('large.db', '--out', report)],
  ['Again, --since 30d', 'ccusage', () => audit('large.db', '--since', '30d', '--out', inScratch('other.html'))],
  ['ingest, nothing new', 'ccusage', () => audit('large.db', 'ingest')],
  ['query tools', 'ccusage', () => audit('large.db', 'query', 'tools')],
  ['apply --dry-run', 'ccusage', () => audit('large.db', 'apply', '--dry-run')],
  ['Again, one new session', 'ccusage', withNewSession],
  ['node -e 0', 'node -e 0', () => time(process.execPath, ['-e', '0'])],
  ['--help', 'node -e 0', () => audit('none.db', '--help')],
  [
    'Ten sessions',
    'node -e 0',
    () => firstRun('small.db', '--config-dir', inScratch('small/.claude'), '--out', inScratch('other.html')),
  ],
];

async function timeToUsable() {
  const times = [];
  for (let run = 0; run < Number(values.runs); run += 1) {
    const browser = await launchChromium();
    const page = await browser.newPage();
    await page.goto(pathToFileURL(report).href);
    times.push(
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())))),
    );
    await browser.close();
  }
  return `, usable after ${Math.round(median(times))} ms in Chromium`;
}

try {
  if (!positionals[0]) writeDemoHome(inScratch('generated'), Number(values.sessions));
  writeDemoHome(inScratch('small'), 10);
  // New sessions go beside a link to the history, so that the history itself is never written to.
  mkdirSync(inScratch('linked/projects'), { recursive: true });
  symlinkSync(path.join(configDir, 'projects'), inScratch('linked/projects/history'));
  writeFiles(scratch, {
    'peak.cjs':
      "process.on('exit', () => require('fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS)));",
  });
  // The first round only fills the page cache.
  const [, ...rounds] = Array.from({ length: Number(values.runs) + 1 }, () => CASES.map(([, , run]) => run()));
  const medianOf = (name) => median(rounds.map((round) => round[CASES.findIndex(([other]) => other === name)].ms));
  const rows = CASES.map(([name, yardstick], index) => {
    const peak = Math.max(...rounds.map((round) => round[index].megabytes));
    return [
      name,
      `${Math.round(medianOf(name))} ms`,
      `${(medianOf(name) / medianOf(yardstick)).toFixed(2)}×`,
      yardstick,
      peak ? `${Math.round(peak)} MB` : '',
    ];
  });
  console.log(
    `Medians of ${values.runs} on ${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}\n`,
  );
  console.log(columns([['Case', 'Time', 'Ratio', 'to', 'Peak memory'], ...rows], [1, 2, 4]).join('\n'));
  console.log(
    `\nThe report is ${(statSync(report).size / 1e6).toFixed(2)} MB${chromiumPath ? await timeToUsable() : ''}.`,
  );
  console.log(`\n${columns(shortcutRows(configDir), [1, 2, 3, 4]).join('\n')}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
