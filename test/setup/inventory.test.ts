import { expect, test } from 'vitest';
import { frontmatterField } from '../../src/setup/frontmatter.ts';
import { agentFile, Home, named, pluginFiles, skillFile, TOOLS } from '../support/home.ts';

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
  expect(result.findings).toHaveLength(ignored.length);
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
