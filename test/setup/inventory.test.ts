import { chownSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { frontmatterField } from '../../src/setup/frontmatter.ts';
import { agentFile, Home, idsOf, named, pluginFiles, skillFile, TOOLS } from '../support/home.ts';

test.each([
  ['---\nmodel: haiku\n---\n', 'haiku'],
  ['\uFEFF---  \r\nname: a\r\nmodel: "haiku" # cheap\r\n---\r\n', 'haiku'],
  ['---\ndescription: Use when: asked [really\nmodel: haiku\n---', 'haiku'],
  ['---\ndescription: |\n  model: opus\n\n  more\nmodel: >-\n  haiku\n---\n', 'haiku'],
  ['---\nname: a\n---\nmodel: haiku\n', undefined],
  ['', undefined],
])('the model in %j is %s', (text, model) => {
  expect(frontmatterField(text, 'model')).toBe(model);
});

test('each item has its owner', () => {
  const home = new Home();
  home.write({
    // The manifest's name may differ from the marketplace's, and old versions stay in the cache.
    ...pluginFiles(home, {
      kit: {
        '.claude-plugin/plugin.json': { name: 'toolkit', mcpServers: { db: {} } },
        'commands/ship.md': '',
        '../0.9.0/commands/old.md': '',
      },
    }),
    '.claude/commands/git/sync.md': '',
    '.claude/skills/日本語 skill/SKILL.md': `\uFEFF${skillFile().replaceAll('\n', '\r\n')}`,
    '.claude/agents/deep/file-name.md': agentFile('shadowed'),
    '.claude/agents/empty.md': '',
    'code/api/.claude/skills/local/SKILL.md': '',
    'code/api/.mcp.json': `\uFEFF${JSON.stringify({ mcpServers: { near: {} } })}`,
  });
  const { skills, agents, servers } = home.days(1, { skills: { simplify: 50 } }).audit();
  const owners = Object.fromEntries(
    [...skills, ...agents, ...servers].map(({ name, owner, plugin }) => [name, plugin ?? owner]),
  );
  expect(owners).toEqual({
    'toolkit:ship': 'kit@market',
    'plugin:toolkit:db': 'kit@market',
    'git:sync': 'user',
    '日本語 skill': 'user',
    shadowed: 'user',
    local: 'project',
    near: 'project',
    simplify: 'built-in',
  });
});

test.each([
  ['\uFEFF{"permissions":{"deny":["Workflow"]}}\r\n', 'denied', []],
  ['{"disableWorkflows":true}', 'denied', []],
  ['{"permissions":{"deny":["Work*"]}}', 'denied', []],
  ['{"enableWorkflows":false}', 'denied', []],
  ['{"disableWorkflows":true,"attribution":false}', 'denied', []],
  ['{"disableWorkflows":true,"hooks":{"Stop":[{"command":"x"}]},"autoCompactWindow":5}', 'denied', []],
  ['{"disableWorkflows":true,"attribution":"none"}', 'loaded-unused', [{ line: 1 }]],
  ['{"disableWorkflows":true,\n"fallbackModel":"sonnet"}', 'loaded-unused', [{ line: 2 }]],
  ['{"disableWorkflows":true,"hooks":{"PreToolUse":[{"command":"x"}]}}', 'loaded-unused', [{ line: 1 }]],
  ['', 'loaded-unused', []],
  ['{"permissions":{"deny":["Workflow"]},\n/* why */}', 'loaded-unused', [{ line: 2, reason: 'it has a comment' }]],
  ['{"permissions":{"deny":["Workflow"]},"cleanupPeriodDays":0}', 'loaded-unused', [{ line: 1 }]],
])('with the settings %j, Workflow is %s', (settings, state, ignored) => {
  const result = new Home()
    .write({ '.claude/settings.json': settings })
    .days(1, { tools: { ...TOOLS, Workflow: 500 } })
    .audit();
  expect(named(result.tools, 'Workflow').state).toBe(state);
  expect(result.ignoredSettings).toMatchObject(ignored);
  expect(result.findings.filter(({ title }) => title.startsWith('The client ignores'))).toHaveLength(ignored.length);
});

test('settings that save nothing or backfire are reported', () => {
  const deny = ['ToolSearch', 'Skill', 'workflow', 'Skill(one)', 'mcp__wiki', 'CronCreate', 'Bash(rm *)'];
  const home = new Home().write({
    '.claude/settings.json': {
      permissions: { deny },
      disableBundledSkills: true,
      skillOverrides: { 'kit:s': 'off', 'workflow-authoring': 'off' },
    },
  });
  const { weakSettings } = home
    .days(1, { tools: TOOLS, deferred: ['LSP'], skills: { 'kit:s': 50 }, servers: { wiki: 50 } })
    .audit();
  expect(Object.fromEntries(weakSettings.map(({ key, name, reason }) => [name ?? key, reason]))).toEqual({
    ToolSearch: 'denies-tool-search',
    Skill: 'unfolds-workflow-guide',
    workflow: 'wrong-case',
    'Skill(one)': 'skill-rule',
    mcp__wiki: 'server-rule',
    CronCreate: 'deferred-tool',
    'kit:s': 'plugin-skill',
    'workflow-authoring': 'unfolds-workflow-guide',
    disableBundledSkills: 'unfolds-workflow-guide',
  });
});

const workflowState = (home, setting) =>
  named(home.days(1, { tools: { ...TOOLS, Workflow: 500 } }, undefined, setting).audit().tools, 'Workflow').state;

test('a flag under attribution voids the file for a client that is too old for it', () => {
  const home = new Home().write({ '.claude/settings.json': { disableWorkflows: true, attribution: false } });
  expect(workflowState(home, { version: '2.1.270' })).toBe('loaded-unused');
});

test('settings in UTF-16, as Windows PowerShell writes them, hold', () => {
  const text = Buffer.from('\uFEFF{"disableWorkflows":true}', 'utf16le');
  expect(workflowState(new Home().write({ '.claude/settings.json': text }))).toBe('denied');
});

describe('local settings at the top of a repository', () => {
  const repository = () =>
    new Home().write({ 'code/.git/HEAD': '', 'code/.claude/settings.local.json': { disableWorkflows: true } });

  test.each([
    ['2.1.211', 'denied'],
    ['2.1.210', 'loaded-unused'],
  ])('leave Workflow, in a subfolder on client %s, %s', (version, state) => {
    expect(workflowState(repository(), { version })).toBe(state);
  });

  test.runIf(process.getuid?.() === 0)('do not reach a subfolder when another user owns it', () => {
    const home = repository();
    chownSync(home.path('code'), 65534, 65534);
    expect(workflowState(home)).toBe('loaded-unused');
  });
});

test('a server that any settings file switches off needs no advice', () => {
  const home = new Home().write({
    'code/api/.mcp.json': { mcpServers: { one: {}, two: {}, three: {} } },
    'code/api/.claude/settings.local.json': { disabledMcpjsonServers: ['one'] },
    '.claude/settings.json': { disabledMcpjsonServers: ['two'] },
  });
  const result = home.days(25, { tools: TOOLS, servers: { one: 900, two: 900, three: 900 } }).audit();
  expect(idsOf(result)).toEqual(['disable-server:three/api']);
});

test('the parts of a plugin go by the names that the client lists', () => {
  const home = new Home();
  const skill = (name) => `---\nname: ${name}\n---\nBody.`;
  const manifest = { name: 'moved', agents: ['./team/a.md'], skills: ['./more', './solo'], commands: './cmds' };
  home.write({
    ...pluginFiles(home, {
      usual: { 'agents/deep/a.md': agentFile('own'), 'agents/plain.md': '', 'commands/git/sync/SKILL.md': '' },
      moved: {
        '.claude-plugin/plugin.json': manifest,
        'agents/replaced.md': agentFile('replaced'),
        'team/a.md': agentFile('auditor'),
        'commands/replaced.md': '',
        'cmds/c.md': '',
        'skills/kept/SKILL.md': skill('alias'),
        'more/added/SKILL.md': '',
        'solo/SKILL.md': skill('single'),
      },
      live: { 'agents/stale.md': '' },
    }),
    '.claude/plugins/known_marketplaces.json': {
      market: { source: { source: 'directory' }, installLocation: home.path('market') },
    },
    'market/.claude-plugin/marketplace.json': { plugins: [{ name: 'live', source: './live' }] },
    'market/live/SKILL.md': skill('root'),
    '.claude/skills/loose/.claude-plugin/plugin.json': { name: 'loose' },
    '.claude/skills/loose/skills/inner/SKILL.md': '',
  });
  const { skills, agents } = home.days(1, { tools: TOOLS }).audit();
  const namesIn = (rows) => rows.map(({ name }) => name).sort();
  expect(namesIn(agents)).toEqual(['moved:auditor', 'usual:deep:own', 'usual:plain']);
  expect(namesIn(skills)).toEqual([
    'live:root',
    'loose:inner',
    'moved:added',
    'moved:c',
    'moved:kept',
    'moved:single',
    'usual:git:sync',
  ]);
});

test('skills from the claude.ai account belong to no plugin', () => {
  const { skills, plugins } = new Home().days(1, { tools: TOOLS, skills: { 'anthropic-skills:pdf': 90 } }).audit();
  expect(skills).toMatchObject([{ name: 'anthropic-skills:pdf', owner: 'synced', plugin: null }]);
  expect(plugins).toEqual([]);
});
