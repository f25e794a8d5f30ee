import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Home, TOOLS } from '../support/home.ts';

// The real client is tested in test/client. This stand-in shows what it is given, and lacks a tool as a headless run does.
const CLIENT = `#!/usr/bin/env node
const settings = JSON.parse(process.argv.at(-1));
require('fs').writeFileSync(process.env.HOME + '/seen.json', JSON.stringify({ args: process.argv.slice(2, -1), settings, env: process.env }));
const tools = [{ name: 'Bash' }, { name: 'Workflow', description: 'x'.repeat(4964) }].filter(({ name }) => !settings.permissions?.deny.includes(name));
fetch(settings.env.ANTHROPIC_BASE_URL + '/v1/messages?beta=true', { method: 'POST', body: JSON.stringify({ tools, messages: [{ content: 'hi' }] }) });
`;

function homeWithClient(files = {}, loaded = {}) {
  const home = new Home()
    .write({ client: CLIENT, ...files })
    .days(20, { tools: { ...TOOLS, Workflow: 5000, AskUserQuestion: 4000 }, deferred: ['LSP'], ...loaded });
  chmodSync(home.path('client'), 0o755);
  return home;
}

test('it says first what it starts, measures each action, and marks a tool that a headless run lacks', () => {
  const { stdout, stderr } = homeWithClient().run('verify', '--json', '--claude', './client');
  expect(stderr).toContain('MCP servers');
  expect(JSON.parse(stdout)).toMatchObject({
    beforeChars: 5017,
    afterChars: 17,
    predictedChars: 5000,
    actions: [
      { target: 'Workflow', predictedChars: 5000, measuredChars: 5000 },
      { target: 'AskUserQuestion', measurable: false, measuredChars: null },
    ],
  });
});

test('a server that does not connect is not measurable, and counts in no total', () => {
  const home = homeWithClient({ '.claude.json': { mcpServers: { idle: {} } } }, { servers: { idle: 500 } });
  expect(home.ok('verify', '--claude', './client')).toMatch(
    /All together +5,000 +5,000.*disable-server:idle is not measurable: the server did not connect/s,
  );
});

test("the user's base URL, cloud provider and credentials are overridden, in settings and in the environment", () => {
  const home = homeWithClient({
    'code/api/.claude/settings.json': {
      env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1', ANTHROPIC_VERTEX_BASE_URL: 'http://127.0.0.1:1' },
    },
  });
  Object.assign(home.env, { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_API_KEY: 'real' });
  home.ok('verify', '--claude', './client');
  const { args, settings, env } = JSON.parse(home.read('seen.json'));
  const contained = {
    ANTHROPIC_BASE_URL: expect.stringMatching(/^http:\/\/127.0.0.1:\d{4,}$/),
    ANTHROPIC_VERTEX_BASE_URL: settings.env.ANTHROPIC_BASE_URL,
    CLAUDE_CODE_USE_ANTHROPIC_AWS: '',
    CLAUDE_CODE_USE_BEDROCK: '',
    ANTHROPIC_API_KEY: 'placeholder',
  };
  expect([settings.env, env]).toMatchObject([contained, contained]);
  expect([settings.disableAllHooks, args.includes('--no-session-persistence')]).toEqual([true, true]);
});

test.each([
  ['managed/managed-settings.json', { env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' } }],
  ['managed/managed-settings.d/10.json', { env: { CLAUDE_CODE_USE_VERTEX: '1' } }],
  ['.claude/remote-settings.json', { hooks: { Stop: [] } }],
  ['managed/managed-settings.json', '{ broken'],
])('with %s as %j it refuses, and starts nothing', (file, content) => {
  const home = homeWithClient({ [file]: content });
  expect(home.run('verify', '--claude', './client')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(home.path(file)),
  });
  expect(existsSync(home.path('seen.json'))).toBe(false);
});

test('a client that is missing or sends nothing is an error', () => {
  const home = homeWithClient();
  expect(home.run('verify', '--claude', './absent')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--claude'),
  });
  expect(home.run('verify', '--claude', 'false')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('without sending a request'),
  });
});
