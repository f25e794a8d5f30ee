import { expect, test } from 'vitest';
import { parseModel } from '../../src/catalog/models.ts';
import { windowInForce } from '../../src/setup/compaction.ts';
import { Home, holdsOf, idsOf, TOOLS } from '../support/home.ts';

test('each model has its own list price, in fast mode too', () => {
  const home = new Home();
  const usage = { input_tokens: 20_000, output_tokens: 1000, cache_read_input_tokens: 200_000 };
  const speeds = {
    'opus-4-1': 'standard',
    'opus-4-7': 'fast',
    'opus-4-8': 'fast',
    'mythos-5': 'standard',
    'mythos-5-1': 'standard',
  };
  for (const [model, speed] of Object.entries(speeds))
    home.save(
      home
        .session({ model: `claude-${model}` })
        .prompt('Go.')
        .reply([{ type: 'text', text: 'Done.' }], { usage: { ...usage, speed } }),
    );
  expect(Object.fromEntries(home.audit().models.map(({ model, usd }) => [model, usd.toFixed(3)]))).toEqual({
    'Opus 4.1': '0.675',
    'Opus 4.7': '1.350',
    'Opus 4.8': '0.450',
    'Mythos 5': '0.450',
    'Mythos 5.1': '0.300',
  });
});

test('a tool stays while another of its feature is in use, or if the client asks for it', () => {
  const tools = { ...TOOLS, Artifact: 30_000, TaskCreate: 2000, ReadNotifications: 2000, SendFeedback: 5000 };
  const result = new Home()
    .days(
      25,
      { tools, deferred: ['ArtifactComments', 'TaskList'] },
      (session) => void session.call('ArtifactComments').call('TaskList'),
    )
    .audit();
  expect(idsOf(result)).toEqual(['deny-tool:SendFeedback']);
  expect(holdsOf(result)).toMatchObject({
    Artifact: 'part-of-used-feature',
    TaskCreate: 'part-of-used-feature',
    ReadNotifications: 'protected',
  });
});

test('hooks are told apart by their scripts, and no argument gets out', () => {
  const home = new Home();
  const hooks = [
    { command: 'node', args: ['/hooks/ran.mjs', '--key', 'CANARY'] },
    { command: 'node', args: ['/hooks/idle.mjs'] },
    { command: 'sh /hooks/guard CANARY' },
    { type: 'mcp_tool', server: 'wiki', tool: 'log' },
  ].map((hook) => ({ type: 'command', ...hook }));
  home.write({ '.claude/settings.json': { hooks: { PreToolUse: [{ hooks }] } } });
  home.days(1, { tools: TOOLS }, (session) => {
    for (const command of ['node /hooks/ran.mjs --key CANARY', 'sh /hooks/guard CANARY', 'wiki/log'])
      session.hook('PreToolUse:Read', command, 20);
  });
  const result = home.audit();
  expect(result.hooks.map(({ label, runs, owner }) => `${owner} ${label.split(' ').at(-1)} ${runs}`).sort()).toEqual([
    'user guard 1',
    'user idle.mjs 0',
    'user log 1',
    'user ran.mjs 1',
  ]);
  expect(JSON.stringify(result)).not.toContain('CANARY');
});

test('a shell result goes to the program that printed it', () => {
  const home = new Home().days(1, { tools: TOOLS }, (session) => {
    for (const command of ['echo "== a =="; git log', 'cd a && X="b= c" npm test', '[[ $X =~ (CANARY) ]] && make'])
      session.call('Bash', { command }, { result: 'line\n'.repeat(900) });
  });
  const programs = JSON.stringify(home.audit().heavyPrograms);
  expect(programs).toMatch(/^(?=.*"git")(?=.*"npm")(?!.*"(?:echo|cd)")/);
  expect(home.read('.local/share/cc-tool-audit/audit.db')).not.toContain('CANARY');
});

test.each([
  ['opus-5-6', '2.1.358', {}, 367_000],
  ['opus-5-6', '2.1.330', {}, 967_000],
  ['sonnet-4-6', '2.1.358', { autoCompactWindow: 300_000 }, 167_000],
  ['opus-5-6', '2.1.358', { autoCompactWindow: '200000' }, 367_000],
  [
    'opus-5-6',
    '2.1.358',
    { autoCompactWindow: 200_000, modelSettings: { 'claude-opus-5-6': { autoCompactWindow: 250_000 } } },
    217_000,
  ],
  ['opus-5-6', '2.1.358', { autoCompactWindow: 200_000, env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' } }, 267_000],
  ['opus-5-6', '2.1.358', { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' } }, 490_000],
  ['opus-5-6', '2.1.358', { autoCompactEnabled: false }, null],
])('%s on client %s with %j compacts at %s', (model, version, values, tokens) => {
  expect(windowInForce({ settings: [{ values }], version }, parseModel(model)).compactsAt).toBe(tokens);
});
