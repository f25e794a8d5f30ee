import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFile, CLI, Home, MODELS, TOOLS } from '../support/home.ts';

const SETTINGS = '.claude/settings.json';
const LOCAL = 'code/my app ü/.claude/settings.local.json';
const BEFORE = '\uFEFF{\r\n\t"model": "opus",\r\n\t"permissions": {\r\n\t\t"deny": ["Bash(rm *)"]\r\n\t}\r\n}';

/** A plan with an action for the user's settings, one for a project's, and a pin. */
function plannedHome() {
  const home = new Home().write({
    [SETTINGS]: BEFORE,
    '.claude/agents/loose.md': agentFile('loose'),
    'code/my app ü/.mcp.json': { mcpServers: { idle: {} } },
  });
  const loaded = { tools: { ...TOOLS, Workflow: 5000 }, servers: { idle: 100 } };
  return home.days(
    20,
    loaded,
    (session) => session.delegate({ subagent_type: 'loose' }, MODELS.opus, (run) => run.call('Edit')),
    { project: 'my app ü' },
  );
}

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
