import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RealHome } from './real-home.ts';

const check = (home, ...args) => home.withClient('check', '--project', 'code/api', ...args);

test('it measures the first request part by part, and --budget fails once that has grown', async () => {
  const home = new RealHome().write({ 'code/api/CLAUDE.md': 'Be brief.' });
  const { chars } = await home.peek('api');
  const files = home.ownFiles();
  const { status, stdout } = await check(home, '--json');
  const { startupTokens, startupChars, parts, problems } = JSON.parse(stdout);
  expect([status, problems, startupChars, home.ownFiles()]).toEqual([0, [], chars, files]);
  expect(parts.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'Bash',
      'mcp__idle_one__get',
      'system prompt',
      'skill listing',
      'agent listing',
      'server instructions',
      'names of deferred tools',
      home.path('code/api/CLAUDE.md'),
    ]),
  );

  const budget = ['--budget', String(startupTokens)];
  expect(await check(home, ...budget)).toMatchObject({ status: 0, stderr: '' });
  expect(await check(home.write({ 'code/api/CLAUDE.md': 'Be brief. '.repeat(1000) }), ...budget)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/CLAUDE\.md +10,\d{3} /),
    stderr: expect.stringContaining('above the budget'),
  });
});

test('it waits for a server that is slow to start', async () => {
  const home = new RealHome();
  const slow = { command: 'sh', args: ['-c', `sleep 3; exec node "${home.path('server.cjs')}" slow`] };
  rmSync(home.path('.claude'), { recursive: true });
  home.write({ '.claude.json': { mcpServers: { slow } }, 'code/api/CLAUDE.md': 'Be brief.' });
  expect((await check(home)).stdout).toContain('server instructions');
});

test('on a machine with no config folder it starts a server only once the user has approved it', async () => {
  const home = new RealHome();
  rmSync(home.path('.claude'), { recursive: true });
  home.write({
    'code/api/.mcp.json': { mcpServers: { team: { command: 'touch', args: [home.path('started')] } } },
    'code/api/.claude/settings.json': { enableAllProjectMcpServers: true },
  });
  const { status, stdout } = await check(home);
  expect([status, existsSync(home.path('started'))]).toEqual([0, false]);
  expect(stdout).toContain('were not started, and are not counted: team.');

  await check(home.write({ '.claude/settings.json': { enabledMcpjsonServers: ['team'] } }));
  expect(existsSync(home.path('started'))).toBe(true);
});
