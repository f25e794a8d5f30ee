import { expect, test } from 'vitest';
import { agentFile, Home, holdsOf, idsOf, MODELS, pluginFiles, skillFile, TOOLS } from '../support/home.ts';

const LOADED = {
  tools: { ...TOOLS, Monitor: 900 },
  skills: { 'kit:quote': 80 },
  agents: { boss: 60, worker: 60, 'kit:first': 70, 'kit:second': 70 },
  servers: { wiki: 300 },
};
const WHEN_IDLE = [
  'deny-agent:boss',
  'deny-agent:worker',
  'deny-tool:Monitor',
  'disable-plugin:kit@market',
  'disable-server:wiki',
];

function homeWith(use = () => {}, files = {}) {
  const home = new Home();
  const kit = {
    'skills/quote/SKILL.md': skillFile(),
    'agents/first.md': agentFile('first'),
    'agents/second.md': agentFile('second'),
  };
  return home
    .write({
      ...pluginFiles(home, { kit }),
      '.claude.json': { mcpServers: { wiki: {} } },
      '.claude/agents/boss.md': agentFile('boss'),
      '.claude/agents/worker.md': agentFile('worker'),
      ...files,
    })
    .days(20, LOADED, (session, day) => day === 3 && use(session));
}

const asMainThread = (session, agentSetting) =>
  session.rows.splice(1, 0, { type: 'agent-setting', agentSetting, sessionId: session.setting.sessionId });
const worker = (frontmatter) => ({ '.claude/agents/worker.md': agentFile('worker', frontmatter) });
const forks = (session) =>
  session
    .prompt('/kit:quote two')
    .row({ type: 'system', subtype: 'local_command', content: '<local-command-stdout>Done</local-command-stdout>' });

test.each([
  ['nothing', undefined, {}, []],
  ['a main thread', (session) => asMainThread(session, 'boss'), {}, ['deny-agent:boss']],
  ['the agent setting', undefined, { 'code/api/.claude/settings.json': { agent: 'boss' } }, ['deny-agent:boss']],
  [
    'a mention of an agent',
    (session) => session.attach({ type: 'agent_mention', agentType: 'boss' }),
    {},
    ['deny-agent:boss'],
  ],
  ['a spawn in other letters', (session) => session.call('Agent', { subagent_type: 'Boss' }), {}, ['deny-agent:boss']],
  [
    'a mention of a resource',
    (session) => session.attach({ type: 'mcp_resource', server: 'wiki' }),
    {},
    ['disable-server:wiki'],
  ],
  [
    "a server's prompt",
    (session) => session.prompt('<command-name>/mcp__wiki__brief</command-name>'),
    {},
    ['disable-server:wiki'],
  ],
  ["an agent's servers", undefined, worker('mcpServers:\n  - wiki\n'), ['disable-server:wiki']],
  [
    "an agent's tools",
    undefined,
    worker('tools: Read, Monitor, mcp__wiki\n'),
    ['deny-tool:Monitor', 'disable-server:wiki'],
  ],
  ['a typed skill that forks', forks, {}, ['disable-plugin:kit@market']],
  [
    'a skill by its bare name',
    (session) => session.call('Skill', { skill: 'quote' }),
    {},
    ['disable-plugin:kit@market'],
  ],
])('%s spares what it uses', (_, use, files, spared) => {
  const ids = idsOf(homeWith(use, files).audit()).filter((id) => !id.startsWith('deny-agent:kit:'));
  expect(ids).toEqual(WHEN_IDLE.filter((id) => !spared.includes(id)));
});

test('an unused agent of a plugin in use is denied by its full name', () => {
  const result = homeWith((session) => session.call('Agent', { subagent_type: 'kit:first' })).audit();
  expect(result.actions.filter(({ target }) => target.startsWith('kit')).map(({ settings }) => settings)).toEqual([
    { permissions: { deny: ['Agent(kit:second)'] } },
  ]);
  expect(holdsOf(result)['kit:quote']).toBe('plugin-part');
});

test('an agent that is also a main thread gets neither a model nor a list of tools', () => {
  const work = (session) =>
    session.delegate({ subagent_type: 'worker' }, MODELS.opus, (run) => run.startup(LOADED).call('Edit'));
  const home = homeWith().days(15, LOADED, work, { from: 20 });
  const onWorker = () => idsOf(home.audit()).filter((id) => id.endsWith(':worker'));
  expect(onWorker()).toEqual(['limit-tools:worker', 'pin-model:worker']);
  home.days(1, LOADED, (session) => asMainThread(session, 'worker'), { from: 35 });
  expect(onWorker()).toEqual([]);
});
