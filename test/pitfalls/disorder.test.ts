import { expect, test } from 'vitest';
import { DAY, forkOf, Home, START } from '../support/home.ts';
import { storedRows, swapLastRows, toolUse } from '../support/rows.ts';

const UNREAD = { result: '<tool_use_error>File has not been read yet.</tool_use_error>', isError: true };

test('a result that is written before its call has its size, its cause and its time', () => {
  const home = new Home();
  const session = home.session().prompt('Hi');
  swapLastRows(session.call('Edit', {}, UNREAD));
  swapLastRows(session.call('Bash', {}, { result: 'make: no rule', isError: true, ms: 700 }));
  home.save(session.say());
  expect(storedRows(home, 'select failure, streak, resultChars, waitMs from calls order by at')).toEqual([
    ['not-read-first', 1, UNREAD.result.length, 50],
    ['exit-code', 2, 13, 700],
  ]);
  expect(storedRows(home, 'select * from additions')).toEqual([]);
});

test("an agent's result that is written before its call still makes a run", () => {
  const home = new Home();
  const outcome = { fields: { toolUseResult: { status: 'completed', agentId: 'a1' } } };
  const session = swapLastRows(home.session().prompt('Hi').call('Agent', {}, outcome));
  expect(home.save(session).audit().coverage.subagents).toBe(1);
});

test('a call with a very long id meets its result', () => {
  const home = new Home();
  const id = `call_${'x'.repeat(400)}`;
  const session = home
    .session()
    .prompt('Hi')
    .reply([toolUse(id, 'Read')])
    .result(id);
  expect(storedRows(home.save(session), 'select resultChars from calls')).toEqual([[2]]);
});

test('a copy of a message that has lost its request id counts once', () => {
  const home = new Home();
  const origin = home.session().prompt('Hi').say();
  const fork = forkOf(origin, 'fork');
  fork.rows[1].requestId = undefined;
  expect(home.save(origin, fork.prompt('On').say()).audit()).toMatchObject({
    coverage: { requests: 2 },
    usage: { output: 300 },
  });
});

test('history that a file writes out a second time stays where it first stood', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').call('Read').call('Edit').say();
  session.rows.push(...session.rows.slice(1, 3));
  home.save(session.prompt('On').say());
  expect(storedRows(home, 'select line from requests order by position').flat()).toEqual([2, 4, 6, 10]);
  expect(storedRows(home, 'select tool from calls order by position').flat()).toEqual(['Read', 'Edit']);
});

test.each([
  ['years back', Date.UTC(2001, 0, 1)],
  ['years ahead', Date.now() + 3000 * DAY],
  ['months ahead', START + 90 * DAY],
])("a row dated %s changes neither its session's span nor the time of later work", (_, time) => {
  const home = new Home();
  const session = home.session().prompt('Hi').say().prompt('On');
  session.rows[2].timestamp = new Date(time).toISOString();
  home.save(session.say().call('Bash', {}, { ms: 900 }));
  expect(storedRows(home, 'select startedAt, endedAt, waitMs from transcripts, calls')).toEqual([
    [START, session.time, 900],
  ]);
});

test('a session that is resumed after a week ends then', () => {
  const home = new Home();
  const session = home
    .session()
    .prompt('Hi')
    .say()
    .wait(7 * DAY)
    .prompt('On')
    .say();
  expect(storedRows(home.save(session), 'select endedAt from transcripts')).toEqual([[session.time]]);
});

test('a conversation has its folder if any of its rows has', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').call('Read');
  for (const row of session.rows.slice(0, -1)) row.cwd = undefined;
  expect(home.save(session).audit().sessions).toMatchObject([{ project: session.setting.cwd }]);
});
