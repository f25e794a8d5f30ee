import { expect, test } from 'vitest';
import { forkOf, Home, MODELS, named, TOOLS } from '../support/home.ts';

const UNPRICED = { model: 'claude-opus-9' };
const daily = (days, setting) => new Home().days(days, { tools: TOOLS }, undefined, setting);

test('a server costs what the ledger charged for it, though it has only just grown', () => {
  const home = new Home().days(5, { tools: TOOLS, servers: { wiki: 100 } });
  const { serverCosts, spend } = home
    .days(1, { tools: TOOLS, servers: { wiki: 9000 } }, undefined, { from: 5 })
    .audit();
  expect(named(serverCosts, 'wiki').usd).toBeCloseTo(named(spend.byName, 'wiki').usd, 6);
});

test.each([
  ['a history that covers the earlier span in part', () => daily(26), []],
  ['a stray session long before', () => daily(30).days(1, { tools: TOOLS }, undefined, { from: -60 }), []],
  ['a period that ends after the history', () => daily(30), ['--since', '2026-11-21', '--until', '2026-12-10']],
])('the same work each day is no rise or fall, with %s', (_, homeOf, filter) => {
  const { current, before } = homeOf().audit(...filter).comparison;
  expect([current.requests, current.usd]).toEqual([before.requests, expect.closeTo(before.usd)]);
});

test('a move to a model with no known price is no fall in spend', () => {
  const { answers } = daily(15)
    .days(13, { tools: TOOLS }, undefined, { from: 15, ...UNPRICED })
    .audit();
  expect(answers.periods).toContain('too many have no known price');
});

test('a limit that unpriced requests used up is not blamed on the one that has a price', () => {
  const home = daily(1, { model: MODELS.haiku });
  const { answers } = home.save(home.session(UNPRICED).prompt('Hi').wait(60_000).say().refuse()).audit();
  expect(answers.windows).toContain('1 unpriced request');
  expect(answers.windows).not.toContain('Haiku');
  expect(answers['dear-sessions']).toContain('of the spend that has a known price');
});

test('a busy server is no usage limit', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').say().refuse();
  session.rows.at(-1).message.content[0].text = 'API Error: Server is limiting requests (not your usage limit)';
  expect(home.save(session).audit().limitHits).toEqual([]);
});

test('a result that two forks carry on is one result, with the requests of all three', () => {
  const home = new Home();
  const origin = home
    .session()
    .prompt('Hi')
    .call('Read', {}, { result: 'x'.repeat(50_000) })
    .say();
  const usage = { input_tokens: 1, cache_read_input_tokens: origin.context, output_tokens: 5 };
  const forks = ['a', 'b'].map((id) =>
    forkOf(origin, id)
      .prompt('More')
      .reply([{ type: 'text', text: 'Yes.' }], { usage }),
  );
  expect(home.save(origin, ...forks).audit().dearestResults).toMatchObject([
    { tool: 'Read', requests: 3, file: home.fileOf(origin) },
  ]);
});

test('a dear session says that it has subagents whose price is not known', () => {
  const home = new Home().days(1, {}, (session) => void session.delegate({}, MODELS.opus, () => {}));
  home.ok();
  expect(home.read('.local/share/cc-tool-audit/report.html')).toContain('leaves out 1 subagent run with no transcript');
});

const FAILS = { type: 'hook_non_blocking_error', exitCode: 127 };
const hookTitles = (event, hook, work) =>
  new Home()
    .write({
      '.claude/settings.json': { hooks: { [event]: [{ hooks: [{ type: 'command', command: 'scan.sh', ...hook }] }] } },
    })
    .days(4, {}, work)
    .audit()
    .findings.filter(({ section }) => section === 'hooks')
    .map(({ title }) => title);

test('a hook with a condition is judged by its own runs, and one for prompts by the prompts', () => {
  const commitsOnce = (session) =>
    session.call('Bash').call('Bash').call('Bash').hook('PreToolUse:Bash', 'scan.sh', 5, FAILS);
  const failsOnce = (prompts) => (session) => {
    session.hook('UserPromptSubmit', 'scan.sh', 5, FAILS);
    for (let prompt = 1; prompt < prompts; prompt += 1) session.say().prompt('More');
  };
  expect([
    hookTitles('PreToolUse', {}, commitsOnce),
    hookTitles('PreToolUse', { if: 'Bash(git commit*)' }, commitsOnce),
    hookTitles('UserPromptSubmit', {}, failsOnce(5)),
    hookTitles('UserPromptSubmit', {}, failsOnce(1)),
  ]).toEqual([[], ['The PreToolUse hook keeps failing'], [], ['The UserPromptSubmit hook keeps failing']]);
});

test('commands that are shown reach the same database, and cron’s the same history', () => {
  const home = new Home().days(20, { tools: { ...TOOLS, Workflow: 5000 } });
  home.env.CLAUDE_CONFIG_DIR = home.path('.claude');
  home.ok('--db', 'other.db', '--out', 'report.html');
  expect(home.read('report.html')).toContain(`* * CLAUDE_CONFIG_DIR=${home.path('.claude')} `);
  expect(home.ok('--db', 'other.db', 'apply', '--yes')).toContain(`cc-tool-audit --db ${home.path('other.db')} undo`);
});
