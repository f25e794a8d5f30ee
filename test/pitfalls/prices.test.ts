import { expect, test } from 'vitest';
import { Home } from '../support/home.ts';
import { storedRows, swapLastRows, toolUse } from '../support/rows.ts';

const text = [{ type: 'text', text: 'Hi' }];
const tokens = (input_tokens, output_tokens, cache_read_input_tokens = 0) => ({
  input_tokens,
  output_tokens,
  cache_read_input_tokens,
});
const dollarsOf = ({ models }) => Object.fromEntries(models.map(({ model, usd }) => [model, Number(usd.toFixed(4))]));

function priced(...replies) {
  const home = new Home();
  const session = home.session().prompt('Hi');
  for (const [model, usage] of replies) session.reply(text, { model, usage });
  return home.save(session).audit();
}

test("fast mode's premium depends on the model", () => {
  const usage = { ...tokens(100_000, 20_000), speed: 'fast' };
  const result = priced(...['6', '7', '8'].map((minor) => [`claude-opus-4-${minor}`, usage]));
  expect(dollarsOf(result)).toEqual({ 'Opus 4.6': 6, 'Opus 4.7': 6, 'Opus 4.8': 2 });
});

test('Mythos is priced as Fable is', () => {
  const usage = tokens(100_000, 20_000, 400_000);
  const result = priced(['claude-mythos-5', usage], ['claude-mythos-5-1', usage]);
  expect(dollarsOf(result)).toEqual({ 'Mythos 5': 2.4, 'Mythos 5.1': 2.1 });
});

test('a model that declined is paid only if it wrote something, and sets neither the count nor the startup', () => {
  const answer = tokens(20_000, 4000);
  const iterations = [
    { type: 'message', model: 'claude-fable-5', ...tokens(30_000, 1000) },
    { type: 'message', model: 'claude-sonnet-5', ...tokens(30_000, 0) },
    { type: 'fallback_message', model: 'claude-opus-4-8', ...answer },
  ];
  const result = priced(['claude-opus-4-8', { ...answer, iterations }]);
  expect(dollarsOf(result)).toEqual({ 'Fable 5': 0.35, 'Opus 4.8': 0.2 });
  expect(result).toMatchObject({ coverage: { requests: 1 }, startup: [{ tokens: 20_000 }] });
});

const hits = { tool_use_id: 'srvtoolu_1', content: [] };
test.each([
  ['its count', { fields: { toolUseResult: { results: [hits], searchCount: 4 } } }, 4],
  ['its list of hits', { fields: { toolUseResult: { results: [hits, 'So:', hits] } } }, 2],
  ['its text alone', { result: 'Results\n\nLinks: []\n\nNo links found.', fields: { toolUseResult: undefined } }, 2],
  ['its failure', { result: 'No such tool available', isError: true }, 0],
])('a web search is charged a cent for each search that %s shows', (_, outcome, searches) => {
  const home = new Home();
  const session = home.session().prompt('Hi');
  session.reply([toolUse('a', 'WebSearch')], { usage: tokens(25_000, 0) }).result('a', outcome);
  expect(Object.values(dollarsOf(home.save(session).audit()))).toEqual([(10 + searches) / 100]);
});

test("another tool's result is never charged as a search, even if it is written before its call", () => {
  const home = new Home();
  const outcome = { fields: { toolUseResult: { searchCount: 3 } } };
  const session = swapLastRows(home.session().prompt('Hi').call('mcp__wiki__find', {}, outcome));
  swapLastRows(session.call('WebSearch', {}, outcome));
  expect(storedRows(home.save(session), 'select tool, searches from calls order by at')).toEqual([
    ['mcp__wiki__find', 0],
    ['WebSearch', 3],
  ]);
});
