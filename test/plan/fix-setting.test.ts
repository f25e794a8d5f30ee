import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFile, DAY, Home, idsOf, MODELS, START, TOOLS } from '../support/home.ts';

const LOADED = { tools: { Bash: 4000, Read: 2000, WebFetch: 9000, mcp__wiki__get: 6000 } };
const DEFERRED = { tools: TOOLS, deferred: ['WebFetch', 'mcp__wiki__get'] };
const TOMORROW = { from: Math.ceil((Date.now() - START) / DAY) + 1 };
const verdictsOf = (home) => home.audit().followUp.map(({ verdict }) => verdict);
const delegating =
  (tools, ...calls) =>
  (session) =>
    session.delegate({ subagent_type: 'scout' }, MODELS.sonnet, (run) => {
      run.startup({ tools });
      for (const tool of calls) run.call(tool);
    });

test('a variable that backfires goes from proposal to "worked", and can be undone and turned down', () => {
  const [id, file, before] = [
    'fix-setting:ENABLE_TOOL_SEARCH/api',
    'code/api/.claude/settings.json',
    '{"env":{"ENABLE_TOOL_SEARCH":"auto"}}',
  ];
  const home = new Home().write({ [file]: before }).days(3, LOADED);
  const { actions, findings } = home.audit();
  expect(actions).toMatchObject([{ id, savedChars: 15_000 - 1440, settings: { env: { ENABLE_TOOL_SEARCH: 'true' } } }]);
  expect(actions[0].savedUsd).toBeGreaterThan(0);
  expect(findings.filter((finding) => finding.actions).map(({ title }) => title)).toEqual([
    'A setting backfires: env.ENABLE_TOOL_SEARCH',
  ]);

  home.ok('apply', '--yes');
  expect(home.read(file)).toBe(before);
  home.ok('apply', id, '--yes');
  expect(home.read(file)).toBe(before.replace('auto', 'true'));
  expect(home.audit()).toMatchObject({ followUp: [{ verdict: 'too early' }], toolSearchOff: null });
  expect(verdictsOf(home.days(1, LOADED, undefined, TOMORROW))).toEqual(['no effect']);
  expect(verdictsOf(home.days(1, DEFERRED, undefined, { from: TOMORROW.from + 1 }))).toEqual(['worked']);

  home.ok('undo');
  expect(home.read(file)).toBe(before);
  home.ok('keep', id);
  expect(home.audit().actions).toEqual([]);
});

test('each mend changes only its own words, and undo restores every byte', () => {
  const files = {
    '.claude/settings.json': '{"permissions": {"deny": ["ToolSearch", "Read(.env)"]}, "autoCompactWindow": "200000"}',
    'code/api/.claude/settings.local.json': '{"disableAllHooks": "true", "enabledPlugins": {"kit@market": "false"}}',
    'code/api/.claude/rules/ts.md': '---\r\nglobs:\r\n  - "*.ts"\r\n---\r\nglobs: stay\r\n',
    '.claude/agents/scout.md': agentFile('scout', 'allowed-tools: Read # enough\n'),
  };
  const home = new Home().write(files).days(1, LOADED);
  const read = () => Object.keys(files).map((file) => home.read(file));
  home.ok('apply', 'fix-setting', '--yes');
  expect(read()).toEqual([
    '{"permissions": {"deny": ["Read(.env)"]}, "autoCompactWindow": 200000}',
    '{"disableAllHooks": true, "enabledPlugins": {"kit@market": false}}',
    '---\r\npaths:\r\n  - "*.ts"\r\n---\r\nglobs: stay\r\n',
    agentFile('scout', 'tools: Read # enough\n'),
  ]);
  expect(home.audit()).toMatchObject({ ignoredSettings: [], weakSettings: [] });
  home.ok('undo');
  expect(read()).toEqual(Object.values(files));
});

test('a file with a fault that cannot be mended gets no half mend', () => {
  const home = new Home().write({ '.claude/settings.json': { verbose: 'true', model: 5 } });
  expect(home.days(1, LOADED).audit().actions).toEqual([]);
});

test('an agent gets its list only if it has kept to it', () => {
  const homeWith = (...calls) =>
    new Home()
      .write({ '.claude/agents/scout.md': agentFile('scout', 'allowed-tools: Read\n') })
      .days(2, DEFERRED, delegating(TOOLS, ...calls));
  expect(idsOf(homeWith('Read', 'Bash').audit())).toEqual([]);

  const home = homeWith('Read');
  expect(home.audit().actions).toMatchObject([
    { id: 'fix-setting:scout.allowed-tools', savedChars: TOOLS.Bash + TOOLS.ToolSearch },
  ]);
  home.ok('apply', 'fix-setting', '--yes');
  expect(verdictsOf(home.days(1, DEFERRED, delegating({ Read: 2000 }, 'Read'), TOMORROW))).toEqual(['worked']);
});

test('a redacted mend keeps the client’s words and hides the user’s', () => {
  const home = new Home()
    .write({ '.claude/settings.json': { enabledPlugins: { 'swordfish@market': 'false' } } })
    .days(1, LOADED);
  const result = home.audit('--redact');
  expect(Object.keys(result.actions[0].settings)).toEqual(['enabledPlugins']);
  expect(JSON.stringify(result)).not.toMatch(/swordfish|home-/);
});

const SCOUT = '.claude/agents/scout.md';
const READS_ONLY = { [SCOUT]: agentFile('scout', 'allowed-tools: Read\n') };
const denying = (env) => ({ '.claude/settings.json': { env, permissions: { deny: ['ToolSearch'] } } });

test.each([
  ['a list that lacks what the prompt asks for', { [SCOUT]: `${READS_ONLY[SCOUT]}Test it with Bash.` }],
  ['a list of retired tools', { [SCOUT]: agentFile('scout', 'allowed-tools: LS, MultiEdit\n') }],
  ['ToolSearch denied behind a gateway', denying({ ANTHROPIC_BASE_URL: 'https://gateway.example' })],
  ['ToolSearch denied with betas off', denying({ CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' })],
])('%s is told, and not mended', (_, files) => {
  const { actions, weakSettings } = new Home().write(files).days(1, LOADED).audit();
  expect([actions, weakSettings.length > 0]).toEqual([[], true]);
});

test('an agent gets no list that its runs in a forgotten project may have gone beyond', () => {
  const home = new Home().write(READS_ONLY).days(1, DEFERRED, delegating(TOOLS, 'Read'));
  home.days(1, DEFERRED, delegating(TOOLS, 'Bash'), { project: 'secret' }).ok('forget', 'secret', '--yes');
  expect(home.audit().actions).toEqual([]);
});

test('a rule that is a link to another tool’s file keeps that tool’s key', () => {
  const home = new Home().write({ 'code/api/.github/instructions/ts.md': '---\napplyTo: "*.ts"\n---\nBe strict.\n' });
  home.write({ 'code/api/.claude/settings.json': {} }).days(1, LOADED);
  symlinkSync('../.github/instructions', home.path('code/api/.claude/rules'));
  expect(home.audit()).toMatchObject({ actions: [], weakSettings: [{ key: 'applyTo' }] });
});
