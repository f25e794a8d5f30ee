import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Home, named, START, TOOLS } from '../support/home.ts';
import { commandOutput, keepBook, storedRows, typedSkill, userRow } from '../support/rows.ts';

const LAUNCH = '\n<forked-skill-launch>{"agentId":"a1","skillName":"kit:quote"}</forked-skill-launch>';
const CHANNEL = { isMeta: true, origin: { kind: 'channel' } };

function attributed(session, server) {
  session.say().rows.at(-1).attributionMcpServer = server;
  return session;
}

test.each([
  ['a skill that forks', (it) => it.prompt('/kit:quote two').row(commandOutput('Done.')), ['skill', 'kit:quote']],
  [
    'a skill that forks into the background',
    (it) => it.prompt('/quote two').row(commandOutput('Running.', LAUNCH)),
    ['skill', 'kit:quote'],
  ],
  [
    'a skill that is typed while a turn runs',
    (it) => it.attach({ type: 'queued_command', prompt: [{ type: 'text', text: typedSkill('tidy') }] }),
    ['skill', 'tidy'],
  ],
  ['a skill with a space in its name', (it) => it.prompt(typedSkill('tidy up')), ['skill', 'tidy up']],
  ['a mention of an agent', (it) => it.attach({ type: 'agent_mention', agentType: 'kit:boss' }), ['agent', 'kit:boss']],
  ['a mention of a resource', (it) => it.attach({ type: 'mcp_resource', server: 'my.wiki' }), ['server', 'my.wiki']],
  ["a server's prompt", (it) => it.prompt(typedSkill('plugin:kit:books:sum (MCP)')), ['server', 'plugin:kit:books']],
  ["a server's channel", (it) => it.row(userRow('<channel source="pager">Up', CHANNEL)), ['server', 'pager']],
  [
    "a server's channel, while a turn runs",
    (it) => it.attach({ type: 'queued_command', prompt: 'Up', origin: { kind: 'channel', server: 'pager' } }),
    ['server', 'pager'],
  ],
  ['an answer to a permission prompt', (it) => attributed(attributed(it, 'my.gate'), 'my.gate'), ['server', 'my.gate']],
  [
    'a call that replies are put down to',
    (it) => attributed(it.call('mcp__my_gate__ask'), 'my.gate'),
    ['tool', 'mcp__my_gate__ask'],
  ],
])('%s is one use', (_, work, use) => {
  const home = new Home();
  home.save(work(home.session().prompt('Hi').say()));
  expect(storedRows(home, 'select kind, name from uses')).toEqual([use]);
});

test("the main thread's agent is used once, when its session begins", () => {
  const home = new Home();
  const setting = { type: 'agent-setting', agentSetting: 'kit:boss' };
  home.save(keepBook(keepBook(home.session(), setting).prompt('Hi').say(), setting));
  expect(storedRows(home, 'select kind, name, at from uses')).toEqual([['agent', 'kit:boss', START]]);
});

test("a server's prompt, typed by its full name, is a use of the server and no skill", () => {
  const home = new Home();
  const session = home.session().prompt(typedSkill('mcp__wiki__brief'));
  const { servers, skills } = home.save(session.startup({ tools: TOOLS, servers: { wiki: 100 } }).say()).audit();
  expect(named(servers, 'wiki').typed).toBe(1);
  expect(skills).toEqual([]);
});

test.each([
  ['the model answers', (it) => it.say().row(commandOutput('Later.'))],
  ['the client does not know it', (it) => it.row(commandOutput('Unknown command: /hunter2'))],
  ['it was sent and broken off', (it) => it.attach({ type: 'date' }).row(commandOutput('Later.'))],
  ["another command's output follows", (it) => it.row({ ...commandOutput('Set.'), commandRun: { command: 'model' } })],
  ['a large file ends there', (it) => it],
])('the first word of a prompt with a slash is not stored when %s', (_, follow) => {
  const home = new Home();
  const session = home.session().prompt('Long. '.repeat(20_000)).say().prompt('/hunter2 is the password');
  expect(storedRows(home.save(follow(session)), 'select * from uses')).toEqual([]);
  expect(readFileSync(home.db, 'latin1')).not.toContain('hunter2');
});

test('a skill that forks counts when an ingest comes between its two rows', () => {
  const home = new Home();
  const session = home.session().prompt('Long. '.repeat(20_000)).say().prompt('/quote');
  home.save(session).ok('ingest');
  expect(storedRows(home.save(session.row(commandOutput('Done.'))), 'select name from uses')).toEqual([['quote']]);
});
