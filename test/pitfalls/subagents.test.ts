import { expect, test } from 'vitest';
import { agentFile, Home, named } from '../support/home.ts';
import { launch, notification, storedRows, toolUse, userRow } from '../support/rows.ts';

const USAGE = '<usage><tool_uses>2</tool_uses></usage>\n';

test.each(['agent_progress', 'skill_progress'])(
  'usage that only rows of %s hold counts, and once when the file turns up',
  (type) => {
    const home = new Home();
    const main = home
      .session({ version: '2.1.40' })
      .prompt('Hi')
      .reply([toolUse('spawn', 'Agent')]);
    const child = home.session({ ...main.setting, agentId: 'a1' }).prompt('Part');
    const usage = (output_tokens) => ({ input_tokens: 7000, output_tokens });
    const { message, requestId, uuid, timestamp } = child.reply([toolUse('a', 'Read')], { usage: usage(80) }).rows[1];
    const copy = { type: 'assistant', message: { ...message, usage: usage(2) }, requestId, uuid, timestamp };
    main.row({ type: 'progress', data: { type, agentId: 'a1', message: copy }, parentToolUseID: 'spawn' });

    expect(home.save(main).audit()).toMatchObject({ coverage: { requests: 2 }, usage: { input: 7003, output: 152 } });
    expect(storedRows(home, "select cwd, startupTokens from transcripts where agentId = 'a1'")).toEqual([
      [main.setting.cwd, null],
    ]);
    expect(home.save(child).audit()).toMatchObject({ coverage: { requests: 2 }, usage: { input: 7003, output: 230 } });
  },
);

const queued = (prompt) => ({ type: 'attachment', attachment: { type: 'queued_command', prompt } });
const ended = notification('a1', { callId: 'a1-call', rest: USAGE });
test.each([
  ['a notification', userRow(ended), 1],
  ['one that comes while a turn runs', queued(ended), 1],
  ['one that names no call', userRow(notification('a1')), 1],
  ['one after a preface', userRow(`Not from the user.\n${ended}`, { origin: { kind: 'task-notification' } }), 1],
  ['two at once', userRow(`${ended}\n${notification('a2')}`), 2],
  ['two for an agent that was resumed', userRow(`${ended}\n${notification('a1', { callId: 'resume' })}`), 1],
  ['a failure after some work', userRow(notification('a1', { status: 'failed', rest: USAGE })), 1],
  ['a stop before any work', userRow(notification('a1', { status: 'killed' })), 0],
  ["a shell command's end", userRow(notification('b1', { callId: 'b', summary: 'Background command done' })), 0],
  ["a workflow's end", userRow(notification('w1', { callId: 'w', summary: 'Dynamic workflow', rest: USAGE })), 0],
  ['a prompt that quotes a notification', userRow(`What is this?\n${ended}`), 0],
])('of background agents with no file, %s makes so many runs', (_, row, runs) => {
  const home = new Home();
  const main = launch(launch(home.session().prompt('Hi'), 'a1'), 'a2').say();
  expect(home.save(main.row(row).say()).audit().coverage.subagents).toBe(runs);
});

test('a background agent is one run with its notification and its file', () => {
  const home = new Home();
  const main = launch(home.session().prompt('Hi'), 'a1').say().prompt(ended).say();
  home.save(main).ok('ingest');
  const child = home.session({ ...main.setting, agentId: 'a1' }).prompt('Part');
  expect(home.save(child.say()).audit().coverage.subagents).toBe(1);
});

test.each([undefined, 'team-lead'])('a teammate in its own pane is a run of its lead, whose name is %s', (name) => {
  const home = new Home();
  const lead = home.session().prompt('Hi').call('Agent', { name: 'docs', team_name: 'launch' }).say();
  const teammate = home.session({ startedAt: lead.time }).prompt('<teammate-message>Write.</teammate-message>').say();
  for (const row of lead.rows) Object.assign(row, { teamName: 'launch', agentName: name });
  for (const row of teammate.rows) Object.assign(row, { teamName: 'launch', agentName: 'docs' });
  const { coverage, startup } = home.save(lead, teammate).audit();
  expect(coverage).toMatchObject({ sessions: 1, subagents: 1, requests: 3 });
  expect(startup).toMatchObject([{ samples: 1 }]);
});

test('a session that only has a name is no teammate', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').say();
  for (const row of session.rows) row.agentName = 'refactoring';
  expect(home.save(session).audit().coverage).toMatchObject({ sessions: 1, subagents: 0 });
});

test.each([
  ['checker', 'checker'],
  [undefined, 'general-purpose'],
])('a teammate in the same process, defined by %s, counts as %s and never by its name', (customAgentType, type) => {
  const home = new Home().write({ '.claude/agents/checker.md': agentFile('checker') });
  const lead = home.session().prompt('Hi').say();
  const teammate = home
    .session({ ...lead.setting, agentId: 'a1' })
    .prompt('Check.')
    .say();
  const meta = { agentType: 'alice', name: 'alice', customAgentType, taskKind: 'in_process_teammate', teamName: 't' };
  home.save(lead, teammate).write({ [`.claude/projects/${teammate.path.replace(/jsonl$/, 'meta.json')}`]: meta });
  const { subagents, agents } = home.audit();
  expect(subagents.byType).toMatchObject([{ agentType: type }]);
  expect(named(agents, 'alice')).toBeUndefined();
});
