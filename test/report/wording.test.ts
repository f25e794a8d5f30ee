import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ACTION_KINDS } from '../../src/plan/kinds/index.ts';
import { Home, MODELS, skillFile, TOOLS } from '../support/home.ts';

const LOADED = { tools: { ...TOOLS, Workflow: 5000, ListAgents: 2000 } };
const FAILED = { type: 'hook_non_blocking_error', exitCode: 127 };
const later = (minutes = 1) => ({ startedAt: Date.now() + minutes * 60_000 });
const hookOn = (event, matcher, command) => ({
  hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command }] }] },
});
const about = (tokens) => Number(tokens.toPrecision(3)).toLocaleString('en-US');

test('after an apply and before any session, the report says so and gives the predicted size', () => {
  const home = new Home().days(20, LOADED, (session) => session.call('Bash').call('Read').call('ToolSearch'));
  const [{ tokens, savedTokens }] = home.audit().startup;
  home.ok('apply', '--yes');
  const { verdict, answers } = home.audit();
  expect(verdict).toContain(
    `started at ${about(tokens)} tokens. Applied, not yet seen in a session: the next should start at about ${about(tokens - savedTokens)}.`,
  );
  expect([answers['follow-up'], answers.advice]).toEqual(
    Array(2).fill(expect.stringMatching(/^Applied, not yet seen/)),
  );
  expect(answers['follow-up']).toMatch(/2 changes; deny-tool:Workflow alone should take \d+% off the spend\.$/);
  expect(answers['unused-tools']).toContain('now switch off Workflow and ListAgents');
  expect(home.ok()).not.toContain('Next:');

  // A later session that loads the tools all the same has seen it, to no effect.
  expect(JSON.stringify(home.days(1, LOADED, undefined, later()).audit())).not.toContain('not yet seen');
  expect(home.audit('--until', '2026-11-20').verdict).toContain('With today’s settings it would start at');
});

test('a setting that backfires is not predicted to save', () => {
  const home = new Home().days(3, LOADED).write({ '.claude/settings.json': { permissions: { deny: ['ToolSearch'] } } });
  expect(home.audit().verdict).not.toContain('should start');
});

test('on a client that records no schemas, the prediction comes from the action', () => {
  const home = new Home().days(20, { deferred: ['WebFetch'] }, undefined, { version: '2.1.196' });
  const [{ savedTokens }] = home.audit().startup;
  home.ok('apply', '--yes');
  expect(savedTokens).toBeGreaterThan(50);
  expect(Math.abs(home.audit().startup[0].unseenTokens - savedTokens)).toBeLessThanOrEqual(5);
});

test('a short history says what is waiting, what it would save and what remains, and gives no false reason', () => {
  const home = new Home().days(3, LOADED);
  const { verdict, answers, waiting } = home.audit();
  const tokens = waiting.reduce((total, { savedTokens }) => total + savedTokens, 0);
  expect(verdict).toContain(`${about(tokens)} of them are unused so far`);
  expect(verdict).toContain('17 more sessions and 12 more days');
  expect(answers.waiting).toMatch(/^2 changes are waiting, and would have saved up to \$0\.\d\d.*17 more sessions/);
  expect(answers.profiles).toBe('Nothing: it takes two projects to compare.');
  expect(home.ok()).not.toMatch(/Next:|apply/);
});

test('the profiles give the reason that holds', () => {
  const home = new Home().write({ '.claude/skills/billing/SKILL.md': skillFile() });
  const loaded = { tools: TOOLS, skills: { billing: 300 } };
  home
    .days(3, loaded, (session) => session.call('Skill', { skill: 'billing' }))
    .days(3, loaded, undefined, { project: 'shop' });
  expect(home.audit().answers.profiles).toMatch(/but it has under 10 sessions or 14 days of history\.$/);
  home.days(13, loaded, undefined, { project: 'shop', from: 3 });
  rmSync(home.path('code/shop'), { recursive: true });
  expect(home.audit().answers.profiles).toMatch(/but it is in a folder that is not here\.$/);
});

test('what the transcripts do not record is never an all-clear', () => {
  const home = new Home().days(25, {}, (session) => session.hook('Stop', 'check', 5, { durationMs: undefined }), {
    version: '1.0.50',
  });
  const { verdict, answers } = home.audit();
  expect([verdict, answers.advice, answers['unused-tools']]).toEqual(
    Array(3).fill(expect.stringContaining('cannot be told')),
  );
  expect(answers.hooks).toContain('a time that is not recorded');
  expect(new Home().days(25, { tools: TOOLS }, (session) => session.call('Bash').call('Read')).audit().verdict).toMatch(
    /Nothing worth changing\.$/,
  );
});

test('a hook that fails four times in five is a finding, with its project, file, exit code and an example', () => {
  const home = new Home().write({
    'code/api/.claude/settings.json': hookOn('PreToolUse', 'Write', './guard.sh'),
    'code/shop/.claude/settings.json': hookOn('PreToolUse', 'Write', './guard.sh'),
  });
  const write = (failures) => (session) => {
    for (let index = 0; index < 5; index += 1) {
      session.call('Write');
      session.hook('PreToolUse:Write', './guard.sh', 2, index < failures ? FAILED : { exitCode: 0 });
    }
  };
  // The same command works in a busier project.
  home.days(9, { tools: TOOLS }, write(0)).days(2, { tools: TOOLS }, write(4), { project: 'shop' });
  const [finding, ...others] = home.audit().findings.filter(({ section }) => section === 'hooks');
  expect([finding, others]).toMatchObject([
    {
      title: 'The Write hook fails 80% of the time',
      evidence: 'PreToolUse: guard.sh (Write) in shop; exit 127',
      impact: '8 of 10 runs',
      locations: { 'Set in': { file: home.path('code/shop/.claude/settings.json') } },
    },
    [],
  ]);
  const { file, line } = finding.locations['A failed run'];
  const row = JSON.parse(home.read(file.slice(home.dir.length)).split('\n')[line - 1]);
  expect([row.cwd, row.attachment.exitCode]).toEqual([home.path('code/shop'), 127]);
  expect(JSON.stringify(home.audit('--redact').findings)).not.toMatch(/shop|guard\.sh|home-/);

  home.days(1, { tools: TOOLS }, write(0), { project: 'shop', from: 20 });
  expect(home.audit().findings[0].title).toBe('The Write hook fails 53% of the time');
});

test('a hook that has stopped failing is no finding', () => {
  const home = new Home().write({ '.claude/settings.json': hookOn('PreToolUse', 'Write', './guard.sh') });
  home.days(30, { tools: TOOLS }, (session) => session.call('Write').hook('PreToolUse:Write', './guard.sh', 2, FAILED));
  const titles = () => home.audit().findings.map(({ title }) => title);
  expect(titles()).toContain('The Write hook fails every time');
  home.days(10, { tools: TOOLS }, (session) => session.call('Write'), { from: 30 });
  expect(titles().join()).not.toContain('hook');
});

test('an example comes from a file that exists while there is one, and is then marked as gone', () => {
  const home = new Home();
  const sessions = [0, 1].map((day) =>
    home
      .session({ day })
      .prompt('Go.')
      .call('Bash', { command: 'sleep 30' }, { isError: true })
      .hook('Stop', 'check', 5, FAILED),
  );
  const examples = () => {
    const { failures, habits, hooks } = home.audit();
    return [failures, habits, hooks].map(([{ file, gone }]) => [file, gone]);
  };
  const [older, newer] = sessions.map((session) => home.save(session).fileOf(session));
  expect(examples()).toEqual(Array(3).fill([newer, false]));
  rmSync(newer);
  expect(examples()).toEqual(Array(3).fill([older, false]));
  rmSync(older);
  expect(examples()).toEqual(Array(3).fill([newer, true]));
  home.ok('--out', 'report.html');
  expect(home.read('report.html').match(/<em>gone<\/em>/g).length).toBeGreaterThanOrEqual(3);
});

test('a large plugin that the plan cannot reach is told, and is not passed off as used', () => {
  const loaded = { tools: { ...TOOLS, Workflow: 5000 }, agents: { 'acme:reviewer': 28_000 } };
  const work = (session) => session.call('Bash').call('Read');
  const pluginFindings = ({ findings }) => findings.filter(({ title }) => title.includes('plugin'));
  const home = new Home().days(9, loaded, work);
  expect(pluginFindings(home.audit())).toEqual([]);
  const result = home.days(11, loaded, work, { from: 9 }).audit();
  const { tokens } = result.startup[0].parts.find(({ name }) => name === 'acme:reviewer');
  expect(result.verdict).toContain(`are never used. Another ${about(tokens)} had no call, but the plan cannot`);
  expect(pluginFindings(result)).toMatchObject([
    {
      title: 'The acme plugin is large, and is not called',
      value: tokens,
      savedUsd: expect.closeTo(result.spend.byName.find(({ name }) => name === 'acme:reviewer').usd, 6),
    },
  ]);
  expect(home.ok('--redact', '--json', '--out', 'report.html') + home.read('report.html')).not.toContain('acme');
  // It takes a second session to show that the plugin is gone for good.
  home.days(2, { tools: TOOLS }, work, { from: 20 });
  expect(pluginFindings(home.audit())).toEqual([]);
});

test('runs with no transcript make the total a floor, and do not water down what the others show', () => {
  const home = new Home().days(10, { tools: TOOLS }, (session) => {
    const [kept] = [1, 2, 3, 4, 5].map(() =>
      session.delegate({ subagent_type: 'Explore' }, MODELS.haiku, (run) => run.call('Read')),
    );
    return kept;
  });
  const { verdict, findings } = home.audit();
  expect(verdict).toMatch(/^At least \$/);
  expect(home.ok()).toContain('The total leaves out 40 subagent runs with no transcript.');
  expect(findings.map(({ evidence }) => evidence).join()).toContain('10 of 10 recorded runs');
  expect(JSON.parse(home.ok('query', 'subagentStartup')).rows).toMatchObject([{ savedTokens: null }]);
});

test('an all-clear says how much was looked at', () => {
  const home = new Home().days(3, { tools: TOOLS, instructions: { '/code/CLAUDE.md': 900 } });
  expect(home.audit().answers).toMatchObject({
    settings: 'No settings file was found to check.',
    'startup-growth': expect.stringMatching(/ since 1 Nov 2026\.$/),
  });
  expect(home.write({ '.claude/settings.json': {} }).audit().answers.settings).toContain('in 1 settings file.');
});

test('a project has one name in every sentence, which tells it from its namesake', () => {
  const home = new Home()
    .days(2, LOADED, undefined, { project: 'old/api' })
    .days(5, LOADED, (session) => session.hook('Stop', './check.sh', 5, FAILED), { project: 'work/api', from: 2 })
    .write({ 'code/work/api/.claude/settings.json': hookOn('Stop', undefined, './check.sh') });
  const { verdict, answers, findings } = home.audit();
  for (const sentence of [verdict, answers.startup, findings[0].evidence]) expect(sentence).toContain('in api (work)');
});

test('rebuilds cost the same in their answer as among the sources', () => {
  const { answers, spend } = new Home().audit('--demo');
  expect(spend.rebuilds.some(({ requests, usd }) => requests === 0 && usd > 0.01)).toBe(true);
  expect(answers.rebuilds).toContain(`$${spend.bySource.find(({ source }) => source === 'rebuilds').usd.toFixed(2)}`);
});

test('a filter does not pass a tool off as never used, nor advice as worthless', () => {
  const long = (session) => {
    session.call('Workflow', {}, { result: 'x'.repeat(900_000) });
    for (let request = 0; request < 100; request += 1) session.call('Bash');
  };
  const home = new Home().days(1, LOADED, long, { project: 'shop' }).days(1, LOADED, undefined, { from: 1 });
  expect(home.audit().answers['unused-tools']).toMatch(/loaded them\.$/);
  expect(home.audit('--project', 'api').answers['unused-tools']).toMatch(/Workflow.* had calls outside this filter\.$/);
  expect(home.ok('--project', 'api')).toMatch(/200,000 tokens +none of this period’s spend\n/);
});

test('a saving that rests on part of a startup is told as a floor', () => {
  const work = (session) =>
    session.delegate({ subagent_type: 'general-purpose' }, MODELS.sonnet, (run) =>
      run.startup({ skills: { review: 3000 } }).call('Edit'),
    );
  const { findings } = new Home().days(15, {}, work, { version: '2.1.196' }).audit();
  expect(findings.find(({ title }) => title.includes('leaner')).impact).toMatch(/^at least \$/);
});

test('a fault in the settings says which file and key it is in, as they are spelt', () => {
  const home = new Home().days(1, LOADED).write({
    '.claude/settings.json': { env: { ENABLE_TOOL_SEARCH: 'auto' }, permissions: { deny: ['workflow'] } },
    'code/api/.claude/settings.json': '{ "model": "opus", }',
  });
  expect(home.audit('--out', 'report.html').findings.map(({ title }) => title)).toEqual([
    'The client ignores api/.claude/settings.json',
    'A setting backfires: env.ENABLE_TOOL_SEARCH',
    'A setting does nothing: workflow in permissions.deny',
  ]);
  expect(home.read('report.html')).not.toContain('Env.ENABLE');
});

test('the docs have a heading for each kind of action', () => {
  const docs = readFileSync('docs/findings.md', 'utf8');
  expect(ACTION_KINDS.map(({ name }) => name).filter((name) => !docs.includes(`### \`${name}\``))).toEqual([]);
});
