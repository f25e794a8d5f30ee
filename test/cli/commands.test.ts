import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { TABLES } from '../../src/audits/result.ts';
import { detailFieldsOf } from '../../src/cli/detail-fields.ts';
import { writeDemoHome } from '../../src/demo/demo-home.ts';
import { CLI, Home } from '../support/home.ts';

const PIPE_BYTES = 2 ** 16;

/** Runs a script in which `"$@"` is the command. */
function inShell({ env }, script) {
  return spawnSync('sh', ['-c', script, 'sh', process.execPath, CLI], { env, encoding: 'utf8' });
}

function demoHome(sessions = 64) {
  const home = new Home();
  writeDemoHome(home.dir, sessions);
  return home;
}

test("an audit prints a summary, and writes a private report and database and nothing of the user's", () => {
  const home = demoHome();
  const before = home.snapshot();
  const { status, stdout, stderr } = home.run();
  const report = /^Report: (.*)$/m.exec(stdout)[1];
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/64 sessions.*never used.*Switch off Workflow/s);
  expect([report, home.db].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
  expect(home.snapshot()).toEqual(before);
});

test('--json writes no report without --out, and ingest says nothing', () => {
  const home = demoHome(2);
  expect(home.run('ingest')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(home.audit()).toMatchObject({ schemaVersion: 1, demo: false });
  expect(readdirSync(path.dirname(home.db))).toEqual(['audit.db']);
});

test('the demo is marked, and leaves the database alone', () => {
  const home = new Home();
  expect(home.ok('--demo', '--out', 'demo.html')).toContain('(demo)');
  expect(home.read('demo.html')).toContain('This history is generated');
  expect(existsSync(home.db)).toBe(false);
});

test.runIf(process.platform === 'linux')('--open starts the browser, or says that there is none', async () => {
  const home = demoHome(1);
  home.env.PATH = home.path('bin');
  expect(home.run('--open')).toMatchObject({ status: 0, stderr: expect.stringContaining('No browser') });
  chmodSync(home.write({ 'bin/xdg-open': '#!/bin/sh\necho "$1" > "$HOME/opened"' }).path('bin/xdg-open'), 0o755);
  home.ok('--open', '--out', 'r.html');
  await expect.poll(() => home.read('opened'), { timeout: 30_000 }).toBe(`${home.path('r.html')}\n`);
});

test('with no history it says where it looked and suggests the demo', () => {
  const home = new Home();
  const { status, stderr } = home.run();
  expect([status, stderr.includes(home.path('.claude/projects')), stderr.includes('--demo')]).toEqual([1, true, true]);
  expect(home.write({ '.claude/projects/p/s.jsonl': '[\n' }).run().stderr).toContain('s.jsonl is no transcript');
});

test('--project takes a path or a folder name, and an empty period says so', () => {
  const home = demoHome(8);
  expect(['payments', 'code/payments/'].map((project) => home.audit('--project', project).coverage.sessions)).toEqual([
    2, 2,
  ]);
  expect(home.ok('--until', '2001-01-01')).toContain('There is no session in this period.');
});

test.each([
  [['--nope'], 'unknown option'],
  [['aply'], 'apply'],
  [['--since', '2026-02-30'], '2026-12-01'],
  [['--since', '2d', '--until', '9d'], '--since is after'],
  [['--project', 'nope'], 'storefront'],
  [['apply', '--demo'], '--demo'],
  [['undo', 'more'], 'has no action more'],
  [['ingest', 'more'], 'too many'],
  [['apply', '--except', 'nope'], 'has no action nope'],
  [['query', 'tools', '--sort', 'nope'], 'schemaChars'],
  [['query', 'nope'], 'tools'],
  [['query', 'tools', '--select', 'nope'], 'schemaChars'],
  [['query', 'tools', '--cursor', 'x'], 'nextCursor'],
  [['query', 'tools', '--limit', '0'], 'whole number'],
])('%j is wrong usage, and mentions %s', (args, hint) => {
  expect(demoHome(1).run(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(hint) });
});

test('the report never goes over an input', () => {
  const home = demoHome(1);
  home.ok('ingest', '--db', 'db.html');
  const transcript = readdirSync(home.dir, { recursive: true }).find((name) => name.endsWith('.jsonl'));
  symlinkSync(home.path(transcript), home.path('link.html'));
  const before = home.snapshot();
  for (const out of [
    'db.html',
    transcript,
    'link.html',
    '.claude.json',
    '.claude/settings.json',
    '.claude/settings.local.json',
    'code',
  ]) {
    expect(home.run('--db', 'db.html', '--out', out).status, out).toBe(2);
  }
  expect(home.snapshot()).toEqual(before);
});

test('a closed pipe ends the command quietly', () => {
  const { stderr, stdout } = inShell(new Home(), '("$@" --demo --json; echo "exit $?" >&2) | head -c 1');
  expect([stdout, stderr]).toEqual(['{', 'exit 0\n']);
});

test('a slow reader gets all of a long output', () => {
  const { stdout } = inShell(demoHome(400), '"$@" --json | (sleep 2; cat)');
  expect(stdout.length).toBeGreaterThan(2 * PIPE_BYTES);
  expect(JSON.parse(stdout).coverage.sessions).toBe(400);
});

test.runIf(existsSync('/dev/full'))('output that does not fit on the disk fails the command', () => {
  const { status, stderr } = inShell(new Home(), '"$@" --demo --json >/dev/full');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^cc-tool-audit: .*no space left.*\n$/)]);
});

test('output of which only a part fits fails the command too', () => {
  const { status, stderr } = inShell(new Home(), 'ulimit -f 1; "$@" --help >"$HOME/out"');
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^cc-tool-audit: could not write the output.*\n$/)]);
});

test('outside verify, no socket is opened', () => {
  const home = demoHome(24).write({
    'guard.cjs':
      "for (const type of [require('net').Socket, require('net').Server, require('dgram').Socket]) for (const name of ['connect', 'listen', 'bind']) type.prototype[name] = () => process.exit(9);",
  });
  home.env.NODE_OPTIONS = `--require "${home.path('guard.cjs')}"`;
  expect([[], ['query', 'tools'], ['apply', '--yes'], ['undo']].map((args) => home.run(...args).status)).toEqual([
    0, 0, 0, 0,
  ]);
});

test("forget deletes one project's facts for good, and keeps the others'", () => {
  const home = demoHome();
  const others =
    home.audit('--project', 'storefront').coverage.toolCalls + home.audit('--project', 'handbook').coverage.toolCalls;
  expect(home.run('forget', 'payments').status).toBe(2);
  home.ok('forget', 'payments', '--yes');
  renameSync(home.path('.claude/projects'), home.path('moved'));
  symlinkSync(home.path('moved'), home.path('.claude/projects'));
  const { coverage, actions } = home.audit();
  expect(coverage).toMatchObject({ sessions: 48, toolCalls: others });
  // Only that project used the plugin.
  expect(actions.filter(({ target }) => target.includes('ledger'))).toEqual([]);
  expect(readFileSync(home.db, 'latin1')).not.toContain('payments');
});

test('--redact leaves no private name anywhere, keeps the figures, and is stable', () => {
  const home = demoHome();
  home.ok('apply', '--yes', 'deny-agent:illustrator');
  const [open, redacted] = [home.audit(), home.audit('--redact')];
  const outputs = [
    JSON.stringify(redacted),
    home.ok('--redact', '--out', 'r.html').replace(/^Report.*/m, ''),
    home.read('r.html'),
    home.ok('query', 'actions', '--detailed', '--redact'),
  ];
  const privateNames = new RegExp(
    `${path.basename(home.dir)}|storefront|payments|handbook|ledger|whiteboard|mcp__github|brand-voice|write-tests|builder|illustrator|check-secrets|prettier`,
  );
  for (const output of outputs) expect(output.match(privateNames)).toBeNull();
  expect([redacted.usage, redacted.actions.length, redacted.actions[0].id]).toEqual([
    open.usage,
    open.actions.length,
    'deny-tool:Workflow',
  ]);
  expect(home.audit('--redact')).toEqual(redacted);
});

describe('query', () => {
  const home = demoHome();
  const query = (...args) => JSON.parse(home.ok('query', ...args));

  test('gives 50 concise rows, or what is selected, or everything', () => {
    const { rows, nextCursor } = query('sessions');
    expect([rows.length, typeof nextCursor, 'tools' in rows[0]]).toEqual([50, 'string', false]);
    expect(query('tools', '--select', 'name,calls', '--limit', '1').rows).toEqual([
      { name: 'Read', calls: expect.any(Number) },
    ]);
    expect(query('sessions', '--detailed').rows[0].tools.length).toBeGreaterThan(0);
  });

  test('paging gives each row once, even while new sessions arrive', () => {
    const all = query('sessions', '--limit', '999');
    const paged = [];
    for (
      let page = query('sessions', '--limit', '20');
      ;
      page = query('sessions', '--limit', '20', '--cursor', page.nextCursor)
    ) {
      paged.push(...page.rows);
      home.days(1, {}, undefined, { startedAt: Date.now() });
      if (!page.nextCursor) break;
    }
    expect(all).toEqual({ rows: paged });
  });

  test.each([...TABLES].map(([name, { columns }]) => [name, Object.keys(columns)]))('serves %s', (name, fields) => {
    const { rows } = query(name, '--limit', '1');
    expect(rows.map(Object.keys)).toEqual(rows.length > 0 ? [fields] : []);
  });

  test('sorts largest first', () => {
    const calls = (...args) =>
      query('tools', '--select', 'subagentCalls', ...args).rows.map((row) => row.subagentCalls);
    expect(calls('--limit', '3', '--sort', 'subagentCalls')).toEqual(
      calls('--limit', '999')
        .sort((a, b) => b - a)
        .slice(0, 3),
    );
  });

  test.each([
    ['--select', ['followUp'], 'harm'],
    ['--sort', ['followUp'], 'samples'],
    ['--select', ['sessions', '--until', '2001-01-01'], 'session,tools'],
    ['--sort', ['sessions', '--until', '2001-01-01'], 'usd'],
  ])('%s checks its fields on the empty table %j', (option, table, fields) => {
    expect(query(...table, option, fields)).toEqual({ rows: [] });
    expect(home.run('query', ...table, option, 'nope')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('has no field nope'),
    });
  });

  test('every field of a row is also known to an empty table', () => {
    const data = home.audit();
    const undeclared = [...TABLES].flatMap(([name, { rows, columns }]) =>
      [...new Set(rows(data).flatMap(Object.keys))]
        .filter((field) => !(field in columns) && !detailFieldsOf(name).includes(field))
        .map((field) => `${name}.${field}`),
    );
    expect(undeclared, 'Add them to src/cli/detail-fields.ts').toEqual([]);
  });
});

test('a Node that is too old gets one line, and nothing is stored', () => {
  const home = new Home().days(1, {});
  home.write({ 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '22.0.0' });" });
  home.env.NODE_OPTIONS = `--require ${home.path('old.cjs')}`;
  expect(home.run('ingest')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^[^\n]*Node 26 or later[^\n]*\n$/),
  });
  expect(existsSync(home.db)).toBe(false);
});
