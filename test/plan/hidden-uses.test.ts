import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFile, DAY, Home, idsOf, pluginFiles, START, skillFile, TOOLS } from '../support/home.ts';

const LOADED = {
  tools: { ...TOOLS, Monitor: 900 },
  agents: { 'Copy Writer': 60 },
  skills: { 'my notes': 90 },
  servers: { wiki: 300 },
};
const ALL = ['deny-agent:Copy Writer', 'deny-tool:Monitor', 'disable-server:wiki', 'trim-skill:my notes'];

const idleHome = (files = {}) =>
  new Home()
    .write({
      '.claude.json': { mcpServers: { wiki: {} } },
      '.claude/agents/copy.md': agentFile('Copy Writer'),
      '.claude/skills/my notes/SKILL.md': skillFile(),
      ...files,
    })
    .days(20, LOADED);
const spared = (home) => {
  const advised = home.audit().actions.map(({ kind, target }) => `${kind}:${target}`);
  return ALL.filter((id) => !advised.includes(id));
};
const withSession = (work, setting) => {
  const home = idleHome();
  return home.save(work(home.session({ day: 5, ...setting }).prompt('Go.')));
};

test('with no use, and a broken link that is no transcript, all is advised away', () => {
  const home = idleHome();
  symlinkSync('nowhere', home.path('.claude/projects/notes.md'));
  expect(spared(home)).toEqual([]);
});

test.each([
  ['Agent', { subagent_type: 'copy-writer' }, 'deny-agent:Copy Writer'],
  ['Skill', { skill: 'my notes' }, 'trim-skill:my notes'],
])('a call of %s with %j is a use', (tool, input, id) => {
  expect(spared(withSession((session) => session.call(tool, input)))).toEqual([id]);
});

test.each([
  'tools:\n  - Read\n#  - Write\n  - mcp__wiki__get\n',
  'tools: [\n  "Read",\n  "mcp__wiki__get"\n]\n',
  'mcpServers:\n# for lookups\n  - wiki\n',
  'hooks:\n  Stop:\n    - hooks:\n        - { type: mcp_tool, server: wiki, tool: log }\n',
])('an agent with %j holds its server', (fields) => {
  expect(spared(idleHome({ '.claude/agents/helper.md': agentFile('helper', fields) }))).toEqual([
    'disable-server:wiki',
  ]);
});

test('a call whose id a gateway has given to another is still a use', () => {
  const home = idleHome();
  for (const [day, name] of ['mcp__wiki__get', 'Monitor'].entries())
    home.save(
      home
        .session({ day })
        .prompt('Go.')
        .reply([{ type: 'tool_use', id: 'call_0', name, input: {} }]),
    );
  expect(spared(home)).toEqual(['deny-tool:Monitor', 'disable-server:wiki']);
});

test.each([[[1]], [[0, 1]]])('a use is recent though rows %j are dated a year back', (indexes) => {
  const home = withSession((session) => {
    session.reply([{ type: 'tool_use', id: 'one', name: 'Monitor', input: {} }]);
    for (const index of indexes) session.rows[index].timestamp = new Date(START - 365 * DAY).toISOString();
    return indexes.length > 1 ? session.result('one').say() : session;
  });
  expect(spared(home)).toEqual(['deny-tool:Monitor']);
});

test('a server that a skill of a forgotten project is allowed stays', () => {
  const home = idleHome({ '.claude/skills/lookup/SKILL.md': agentFile('lookup', 'allowed-tools: mcp__wiki__get\n') });
  home.days(1, {}, (session) => session.call('Skill', { skill: 'lookup' }), { project: 'secret' });
  home.ok('forget', 'secret', '--yes');
  expect(spared(home)).toEqual(['disable-server:wiki']);
});

test.each([
  ['infra/sub', ['disable-plugin:kit@market/api']],
  ['api', []],
])('a use in a session of infra that went on in %s leaves the advice %j', (folder, ids) => {
  const home = new Home();
  const loaded = { tools: TOOLS, skills: { 'kit:s': 100 } };
  home.write(pluginFiles(home, { kit: {} })).days(20, loaded);
  const session = home.session({ project: 'infra' }).prompt('Hi').startup(loaded).say();
  session.setting.cwd = home.path(`code/${folder}`);
  expect(idsOf(home.save(session.prompt('Go on').call('Skill', { skill: 'kit:s' })).audit())).toEqual(ids);
});
