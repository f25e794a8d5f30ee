import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { writeDemoHome, writeFiles } from '../../src/demo/demo-home.ts';
import { demoSession } from '../../src/demo/sessions.ts';
import { installAside } from '../support/install.js';
import { RELEASE, releasedCommand } from './released.ts';

const PEAK_PROBE =
  "process.on('exit', () => require('fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS)));";

/** Each case has the name of the one that it is measured against, and may have limits: a ratio to that, and megabytes. */
export function casesFor(scratch, configDir, tenTimesDir) {
  const inScratch = (name) => path.join(scratch, name);
  const ccusage = path.join(installAside('ccusage@20.0.24'), '.bin/ccusage');
  const released = releasedCommand();
  const small = inScratch('small/.claude');
  writeDemoHome(inScratch('small'), 10);
  writeFiles(scratch, { 'peak.cjs': PEAK_PROBE });
  // New sessions go beside a link to the history, so that the history itself is never written to.
  mkdirSync(inScratch('linked/projects'), { recursive: true });
  symlinkSync(path.join(configDir, 'projects'), inScratch('linked/projects/history'));

  function time(program, args, dir = configDir) {
    const env = {
      PATH: path.dirname(process.execPath),
      HOME: scratch,
      CLAUDE_CONFIG_DIR: dir,
      CC_TOOL_AUDIT_MANAGED_DIR: inScratch('managed'),
    };
    const started = performance.now();
    const { status, stderr } = spawnSync(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
    return { ms: performance.now() - started };
  }

  function run(db, args = [], { dir = configDir, command = 'dist/cli.js' } = {}) {
    const places = ['--db', inScratch(`${db}.db`), '--out', inScratch(`${db}.html`)];
    const { ms } = time(process.execPath, ['--require', inScratch('peak.cjs'), command, ...places, ...args], dir);
    return { ms, megabytes: Number(readFileSync(inScratch('peak'), 'utf8')) / 1024 };
  }

  function firstRun(db, options) {
    rmSync(inScratch(`${db}.db`), { force: true });
    return run(db, [], options);
  }

  let added = 0;
  function withNewSession(args) {
    const transcripts = demoSession(scratch, 1e6 + ++added, 2e6, Date.now());
    writeFiles(inScratch('linked/projects'), Object.fromEntries(transcripts.map((one) => [one.path, String(one)])));
    return run('linked', args, { dir: inScratch('linked') });
  }

  function upgrade() {
    copyFileSync(inScratch('released.db'), inScratch('upgraded.db'));
    return run('upgraded');
  }

  const countTokens = (dir) => time(ccusage, ['claude', 'daily', '--offline', '--json'], dir);
  const bareNode = 'node -e 0';
  const usual = [
    { name: 'ccusage', run: () => countTokens(configDir) },
    { name: RELEASE, against: 'ccusage', run: () => firstRun('released', { command: released }) },
    { name: 'First run', against: RELEASE, most: 1.15, megabytes: 300, run: () => firstRun('usual') },
    { name: 'Again, unchanged', against: 'ccusage', most: 0.6, megabytes: 300, run: () => run('usual') },
    { name: 'Again, one new session', against: 'ccusage', most: 0.6, megabytes: 300, run: () => withNewSession([]) },
    {
      name: 'ingest, one new session',
      against: 'ccusage',
      most: 0.15,
      megabytes: 300,
      run: () => withNewSession(['ingest']),
    },
    {
      name: '--since 30d',
      against: 'ccusage',
      run: () => run('usual', ['--since', '30d', '--out', inScratch('other.html')]),
    },
    { name: 'query tools', against: 'ccusage', run: () => run('usual', ['query', 'tools']) },
    { name: 'apply --dry-run', against: 'ccusage', run: () => run('usual', ['apply', '--dry-run']) },
    { name: 'Upgrade from format 1', against: 'First run', run: upgrade },
    { name: bareNode, run: () => time(process.execPath, ['-e', '0']) },
    { name: '--help', against: bareNode, run: () => run('none', ['--help']) },
    {
      name: 'check, no client',
      against: bareNode,
      run: () => run('none', ['check', '--project', scratch], { dir: small }),
    },
    { name: 'Ten sessions, first run', against: bareNode, run: () => firstRun('small', { dir: small }) },
  ];
  const tenTimes = [
    { name: 'ccusage, ten times', run: () => countTokens(tenTimesDir) },
    {
      name: 'Ten times, first run',
      against: 'First run',
      most: 11,
      megabytes: 600,
      run: () => firstRun('large', { dir: tenTimesDir }),
    },
    {
      name: 'Ten times, again',
      against: 'ccusage, ten times',
      most: 1,
      megabytes: 600,
      run: () => run('large', [], { dir: tenTimesDir }),
    },
  ];
  return { cases: tenTimesDir ? [...usual, ...tenTimes] : usual, report: inScratch('usual.html') };
}
