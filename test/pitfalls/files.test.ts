import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callsOf, Home, idsOf, jsonl, TOOLS, totalsOf } from '../support/home.ts';

test('links are followed and read once, and a broken one is reported', () => {
  const home = new Home();
  home.write({ 'elsewhere/s.jsonl': String(home.session().prompt('Hi').call('Bash')) });
  const links = {
    first: 'elsewhere',
    second: 'elsewhere',
    loop: '.claude/projects',
    itself: '.claude/projects/itself',
    broken: 'gone',
  };
  for (const [name, target] of Object.entries(links))
    symlinkSync(home.path(target), home.path(`.claude/projects/${name}`));
  expect(home.audit()).toMatchObject({
    coverage: { toolCalls: 1, filesOnDisk: 1 },
    losses: [{ file: home.path('.claude/projects/broken'), kind: 'broken link' }],
  });
});

test('two config folders are both read, and advice names the file that it is for', () => {
  const loaded = { tools: { ...TOOLS, Workflow: 5000, ListAgents: 2000 } };
  const [first, second] = [
    new Home().days(20, loaded),
    new Home().days(20, loaded, (session) => session.call('Workflow')),
  ];
  const both = ['--config-dir', first.path('.claude'), '--config-dir', second.path('.claude')];
  const result = first.audit(...both);
  expect(result.coverage.sessions).toBe(40);
  expect(result.actions.map(({ target, file }) => [target, file]).sort()).toEqual(
    [first, second].map((home) => ['ListAgents', home.path('.claude/settings.json')]).sort(),
  );
  expect(new Set(idsOf(result)).size).toBe(2);
});

test('CLAUDE_CONFIG_DIR names the folder', () => {
  const [home, other] = [new Home(), new Home().days(2, {})];
  home.env.CLAUDE_CONFIG_DIR = other.path('.claude');
  expect(home.audit().coverage.sessions).toBe(2);
});

test('a project is named by its real path, through drifting folders and worktrees', () => {
  const home = new Home();
  const drifting = home.session({ cwd: 'c:\\Users\\x\\my-app' }).prompt('Hi').say();
  drifting.setting.cwd = 'C:\\Users\\x\\my-app\\src';
  const inRepository = home.session().prompt('Hi').say();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: home.path('code/api'),
      env: home.env,
      stdio: 'ignore',
    });
  git('init');
  git('commit', '--allow-empty', '-m', 'first');
  git('worktree', 'add', '../api-fix');
  const inWorktrees = ['code/api-fix', 'code/api/.claude/worktrees/gone'].map((folder) =>
    home
      .session({ cwd: home.path(folder) })
      .prompt('Hi')
      .say(),
  );
  const { startup } = home.save(drifting.prompt('More').say(), inRepository, ...inWorktrees).audit();
  expect(startup.map(({ project, samples }) => [project, samples])).toEqual([
    [home.path('code/api'), 3],
    ['C:\\Users\\x\\my-app', 1],
  ]);
});

test('when a file is rewritten, shortened, moved or deleted, old facts stay and nothing doubles', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').call('Bash').call('Read');
  const file = `.claude/projects/${session.path}`;
  home.save(session).ok('ingest');
  home.write({ [file]: jsonl(session.call('Edit').rows.slice(-2)) });
  expect(callsOf(home.audit())).toEqual({ Bash: 1, Read: 1, Edit: 1 });
  home.write({ [file]: jsonl(session.call('Write').rows.map((row) => ({ note: 'rewritten', ...row }))) }).ok('ingest');
  renameSync(home.path(file), home.path('.claude/projects/moved.jsonl'));
  const before = home.audit();
  expect([before.coverage.sessions, callsOf(before)]).toEqual([1, { Bash: 1, Read: 1, Edit: 1, Write: 1 }]);
  rmSync(home.path('.claude/projects'), { recursive: true });
  expect(totalsOf(home.audit())).toEqual(totalsOf(before));
});

test('an example follows its file to a new place', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').call('Bash', {}, { result: 'Exit code 1', isError: true });
  home.save(session).ok('ingest');
  rmSync(home.fileOf(session));
  home.write({ '.claude/projects/moved.jsonl': jsonl([{ type: 'summary' }, ...session.rows]) });
  expect(home.audit().failures).toMatchObject([{ file: home.path('.claude/projects/moved.jsonl'), line: 3 }]);
});

test('a history copied from another machine merges in without doubling', () => {
  const [home, copy] = [new Home(), new Home()];
  const [shared, own] = [0, 1].map((day) => home.session({ day }).prompt('Hi').call('Bash'));
  home.save(shared).ok('ingest');
  home.ok('ingest', '--config-dir', copy.save(shared, own).path('.claude'));
  expect(home.audit().coverage).toMatchObject({ sessions: 2, toolCalls: 2 });
});

test('a config folder that is missing or cannot be read is an error that names it', () => {
  const home = new Home().days(1, {}).write({ file: '' });
  symlinkSync(home.path('unmounted'), mkdirSync(home.path('other'), { recursive: true }).concat('/projects'));
  for (const folder of ['missing', 'file', 'other']) {
    expect(home.run('--config-dir', '.claude', '--config-dir', folder)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(home.path(folder)),
    });
  }
});

test('tool-results is never opened', () => {
  const home = new Home().days(1, {});
  home.write({ '.claude/projects/p/s/tool-results/big.jsonl': String(home.session().prompt('Hi').call('Bash')) });
  expect(home.audit().coverage).toMatchObject({ filesOnDisk: 1, toolCalls: 0 });
});
