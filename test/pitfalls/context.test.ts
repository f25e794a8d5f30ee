import { expect, test } from 'vitest';
import { Home } from '../support/home.ts';
import { keepBook, storedRows, toolUse, typedSkill, userRow } from '../support/rows.ts';

const PICTURE = { type: 'image', source: { type: 'base64', data: 'A'.repeat(50_000) } };
const rendered = (session, attachment, chars) =>
  session.row({ attachment, type: 'attachment' }, { rendered: [{ content: 'r'.repeat(chars) }] });

/** What `work` adds between two requests, by source and name. */
function addedBy(work) {
  const home = new Home();
  home.save(work(home.session().prompt('Hi').say()).say());
  const query = "select source || ' ' || name, chars from additions join requests using (transcriptId, position)";
  return Object.fromEntries(storedRows(home, query));
}

test("a prompt is told from what the client writes in the user's name", () => {
  const reminder = '<system-reminder>Mind.</system-reminder>';
  const blocks = [{ type: 'text', text: reminder }, { type: 'text', text: 'Look' }, PICTURE];
  expect(addedBy((it) => it.row(userRow(blocks)).attach({ type: 'queued_command', prompt: 'Also' }))).toEqual({
    'injected reminder': reminder.length,
    'prompts typed': 4008,
  });
});

test("a skill's text goes by its skill, whether it was typed or called beside another", () => {
  const body = (chars, sourceToolUseID) => userRow('b'.repeat(chars), { isMeta: true, sourceToolUseID });
  const calls = ['one', 'two'].map((skill) => toolUse(skill, 'Skill', { skill }));
  const work = (it) =>
    it
      .prompt(typedSkill('typed'))
      .row(body(100))
      .reply(calls)
      .result('two')
      .row(body(200, 'two'))
      .result('one')
      .row(body(300, 'one'));
  expect(addedBy(work)).toMatchObject({
    'injected skill:typed': 100,
    'injected skill:two': 200,
    'injected skill:one': 300,
  });
});

test('only what reaches the model is added, at the size in which it was sent', () => {
  const work = (it) =>
    rendered(it, { type: 'plan_mode' }, 900)
      .startup({ tools: { Bash: 4000 } })
      .attach({ type: 'command_permissions', allowedTools: ['Bash'] })
      .hook('PostToolUse:Edit', 'format', 5, { content: 'Not shown.' })
      .hook('UserPromptSubmit', 'recall', 5, { content: 'Shown.' });
  expect(addedBy(work)).toEqual({ 'injected plan_mode': 900, 'injected hook:recall': 6 });
});

test('a result with no call is added as unknown', () => {
  expect(addedBy((it) => it.result('lost', { result: 'Found.' }).say())).toEqual({ 'results (unknown)': 6 });
});

test('the first message includes its pictures and files, which are no part of the setup', () => {
  const home = new Home();
  const session = home.session().row(userRow([{ type: 'text', text: 'Look' }, PICTURE]));
  home.save(rendered(session, { type: 'file' }, 700).say());
  expect(storedRows(home, 'select promptChars, startupId from transcripts')).toEqual([[4704, null]]);
  expect(storedRows(home, 'select * from additions')).toEqual([]);
});

test("a request has its reply's sizes, the cause of its cache miss and the compaction before it", () => {
  const home = new Home();
  const blocks = [
    { type: 'thinking', thinking: '', signature: 's' },
    { type: 'text', text: 'Né\n' },
    toolUse('a', 'Read', { a: 1 }),
  ];
  const session = home.session().prompt('Hi').say('').row({ type: 'system', subtype: 'compact_boundary' });
  session.reply(blocks, { diagnostics: { cache_miss_reason: { type: 'tools_changed' } } });
  home.save(session.row(userRow([{ type: 'tool_result', tool_use_id: 'a', content: [PICTURE] }])).say(''));
  expect(
    storedRows(home, 'select compacted, missReason, thinkingChars, textChars from requests order by position'),
  ).toEqual([
    [0, null, 0, 2],
    [1, 'tools-changed', 2, 6],
    [0, null, 0, 2],
  ]);
  expect(
    storedRows(home, 'select r.compacted, inputChars, pictures from calls join requests r using (position)'),
  ).toEqual([[1, 7, 1]]);
});

test("refusals, thrashing and the client's own total are kept, and other errors are not", () => {
  const home = new Home();
  const session = home.session().prompt('Hi').say();
  for (const [text, fields] of [
    ['Wait.', { error: 'rate_limit' }],
    ['Claude AI usage limit reached|1760000000', {}],
    ['Stopped.', { apiError: 'autocompact_thrashing' }],
    ['Log in.', { error: 'authentication_failed' }],
  ]) {
    session.reply([{ type: 'text', text }], { model: '<synthetic>' });
    Object.assign(session.rows.at(-1), fields, { isApiErrorMessage: true });
  }
  for (const totalCostUSD of [0.5, 1.25]) keepBook(session, { type: 'cost-state', totalCostUSD });
  expect(storedRows(home.save(session), 'select kind from events order by at').flat()).toEqual([
    'limit-hit',
    'limit-hit',
    'thrashing',
  ]);
  expect(storedRows(home, 'select reportedUsd from transcripts')).toEqual([[1.25]]);
});
