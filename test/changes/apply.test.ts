import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, linkSync, lstatSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFile, CLI, Home, TOOLS } from '../support/home.ts';
import { appliedIn, BEFORE, LOCAL, plannedHome, SETTINGS } from './planned-home.ts';

test('apply keeps the rest of each file, its mode and its link; twice changes nothing; undo restores the bytes', () => {
  const home = plannedHome();
  renameSync(home.path(SETTINGS), home.path('dotfile.json'));
  symlinkSync(home.path('dotfile.json'), home.path(SETTINGS));
  chmodSync(home.path('dotfile.json'), 0o640);
  const before = home.snapshot();
  home.ok('apply', '--yes');
  expect(home.read(SETTINGS)).toBe(BEFORE.replace('*)"', '*)", "Workflow"'));
  expect(JSON.parse(home.read(LOCAL))).toEqual({ deniedMcpServers: [{ serverName: 'idle' }] });
  expect(home.read('.claude/agents/loose.md')).toBe(agentFile('loose'));
  expect([lstatSync(home.path(SETTINGS)).isSymbolicLink(), statSync(home.path(SETTINGS)).mode & 0o777]).toEqual([
    true,
    0o640,
  ]);
  const applied = home.snapshot();
  expect(home.ok('apply', '--yes') + home.ok('apply', '--yes', 'deny-tool:Workflow')).toMatch(
    /Nothing to apply.*Nothing to apply/s,
  );
  expect(home.snapshot()).toEqual(applied);
  home.ok('undo');
  expect(home.snapshot()).toEqual(before);
  expect(home.ok('undo')).toBe('Nothing to undo.\n');
});

test('a model action needs its id, and each undo takes one apply back', () => {
  const home = plannedHome();
  home.ok('apply', '--yes', 'deny-tool:Workflow');
  home.ok('apply', '--yes', 'pin-model:loose', '--model', 'haiku');
  expect(home.read('.claude/agents/loose.md')).toBe(agentFile('loose', 'model: haiku\n'));
  home.ok('undo');
  expect([home.read('.claude/agents/loose.md'), home.read(SETTINGS)]).toEqual([
    agentFile('loose'),
    expect.stringContaining('Workflow'),
  ]);
});

test('after the user has edited, undo takes back only our keys', () => {
  const home = plannedHome();
  home.ok('apply', '--yes');
  home
    .write({
      [SETTINGS]: { permissions: { deny: ['Workflow', 'Mine'] } },
      [LOCAL]: { deniedMcpServers: [{ serverName: 'idle' }], model: 'haiku' },
    })
    .ok('undo');
  expect([SETTINGS, LOCAL].map((file) => JSON.parse(home.read(file)))).toEqual([
    { permissions: { deny: ['Mine'] } },
    { model: 'haiku' },
  ]);
});

test('a dry run shows the diff, and with no terminal --yes is required', () => {
  const home = plannedHome();
  const before = home.snapshot();
  expect(home.ok('apply', '--dry-run')).toContain(`--- ${home.path(SETTINGS)}\n@@ permissions.deny @@\n+"Workflow"`);
  expect(home.run('apply')).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
  expect(home.run('apply', '--yes', 'deny-tool:Nope')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('deny-tool:Workflow'),
  });
  expect(home.snapshot()).toEqual(before);
});

test.runIf(process.platform === 'linux').each([
  ['y', true],
  ['', false],
])('in a terminal, the answer %j applies: %s', (answer, applies) => {
  const home = plannedHome();
  const { stdout } = spawnSync('script', ['-qec', `"${process.execPath}" "${CLI}" apply`, '/dev/null'], {
    env: home.env,
    input: `${answer}\n`,
    encoding: 'utf8',
  });
  expect(stdout).toContain('Apply 2 actions to 2 files? [y/N]');
  expect(home.read(SETTINGS).includes('Workflow')).toBe(applies);
});

test.each([
  ['a comment', '{\n  // mine\n}', 'line 2: it has a comment'],
  ['a trailing comma', '{\n  "a": 1,\n}', 'line 2: it has a trailing comma'],
  ['an invalid value', '{\n\n  "model": 3\n}', 'line 3: the value of model is not valid'],
  ['no list where one is needed', '{"deniedMcpServers": "x"}', 'line 1: a list is expected'],
  ['another encoding', Buffer.from('\uFEFF{}', 'utf16le'), 'not saved as UTF-8'],
])('one file with %s stops all writing', (_, content, message) => {
  const home = plannedHome().write({ [LOCAL]: content });
  const before = home.snapshot();
  expect(home.run('apply', '--yes')).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(home.snapshot()).toEqual(before);
});

test('when one file cannot be written, those before it are put back', () => {
  const home = plannedHome().write({ 'code/my app ü/.claude': 'a file in place of the folder' });
  const before = home.snapshot();
  expect(home.run('apply', '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('No file was changed'),
  });
  expect(home.snapshot()).toEqual(before);
  expect(home.ok('undo')).toBe('Nothing to undo.\n');
});

test.each(['managed/linked.json', '.claude/plugins/linked.json'])(
  'a link into %s is never written through',
  (target) => {
    const home = plannedHome().write({ [target]: '' });
    renameSync(home.path(SETTINGS), home.path(target));
    symlinkSync(home.path(target), home.path(SETTINGS));
    expect(home.run('apply', '--yes').status).toBe(1);
    expect(home.read(target)).toBe(BEFORE);
  },
);

test('--except leaves out an id, a decision or a kind, also of those that are named', () => {
  const home = plannedHome();
  const diff = (...args) => home.ok('apply', '--dry-run', ...args).match(/"Workflow"|"idle"|model: \w+/g);
  expect(diff('--except', 'deny-tool:Workflow')).toEqual(['"idle"']);
  expect(diff('--except', 'disable-server:idle')).toEqual(['"Workflow"']);
  expect(diff('pin-model', 'deny-tool', '--except', 'deny-tool')).toEqual(['model: sonnet']);
  expect(home.ok('apply', '--dry-run', 'pin-model:loose')).toMatch(/What you lose with pin-model:loose: \w/);
});

test('what waits for more history is applied by its id alone, after a word on how little is known', () => {
  const home = new Home().days(3, { tools: { ...TOOLS, Workflow: 5000 } });
  expect(home.ok('apply', '--yes')).toMatch(/too early.*wait for more history.*by id: deny-tool:Workflow\.\n$/s);
  expect(home.run('apply', '--yes', 'deny-tool').status).toBe(2);
  expect(home.ok('apply', '--yes', 'deny-tool:Workflow')).toMatch(
    /Little is known about deny-tool:Workflow: .*17 more sessions and 12 more days.*What you lose.*Applied 1 action/s,
  );
  expect(appliedIn(home)).toEqual(['deny-tool:Workflow']);
});

test('a long diff shows each edit once, with the number of its files', () => {
  const servers = Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`s${index}`, 50]));
  const home = new Home();
  for (const project of ['a', 'b', 'c'])
    home
      .write({ [`code/${project}/.mcp.json`]: { mcpServers: servers } })
      .days(15, { tools: TOOLS, servers }, undefined, { project });
  const lines = home.ok('apply', '--dry-run').split('\n');
  expect([lines.length < 80, lines[0].startsWith('--- 3 files'), lines[2]]).toEqual([
    true,
    true,
    '+{"serverName":"s0"}  in 3 files',
  ]);
  expect(home.ok('apply', '--dry-run', '--full').match(/"s0"/g)).toHaveLength(3);
});

const IS_ROOT = process.getuid?.() === 0;
const NOBODY = 65534;

test.each([
  ['is read-only', (file) => chmodSync(file, 0o444)],
  ['has another hard link', (file) => linkSync(file, `${file}.twin`)],
])('neither apply nor undo replaces a file that %s', (reason, protect) => {
  for (const command of [['apply', '--yes'], ['undo']]) {
    const home = plannedHome();
    if (command[0] === 'undo') home.ok('apply', '--yes');
    protect(home.path(SETTINGS));
    const [before, applied] = [home.snapshot(), appliedIn(home)];
    expect(home.run(...command)).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
    expect([home.snapshot(), appliedIn(home)]).toEqual([before, applied]);
  }
});

test.runIf(IS_ROOT).each([
  ['belongs to another user', 0, NOBODY],
  ['belongs to a group that you are not in', NOBODY, 4321],
])('an ordinary user does not replace a file that %s', (reason, uid, gid) => {
  const home = plannedHome();
  chmodSync(process.env.SCRATCH, 0o711);
  spawnSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home.dir]);
  chownSync(home.path(SETTINGS), uid, gid);
  chmodSync(home.path(SETTINGS), 0o664);
  const asUser = { env: home.env, uid: NOBODY, gid: NOBODY, encoding: 'utf8' };
  expect(spawnSync(process.execPath, [CLI, 'apply', '--yes'], asUser).stderr).toContain(reason);
  expect(home.read(SETTINGS)).toBe(BEFORE);
});

test.runIf(IS_ROOT)("what root writes in a user's folders stays the user's", () => {
  const home = plannedHome();
  spawnSync('chown', ['-R', `${NOBODY}:4321`, home.dir]);
  home.ok('apply', '--yes');
  for (const file of [SETTINGS, LOCAL, `${LOCAL}/..`])
    expect(statSync(home.path(file))).toMatchObject({ uid: NOBODY, gid: 4321 });
});
