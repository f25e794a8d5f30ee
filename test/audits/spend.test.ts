import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bill, billCall, total } from '../support/billing.ts';
import { forkOf, Home, MODELS, named, START, TOOLS } from '../support/home.ts';

// Opus 5.6 costs, a million tokens: $5 to write, $0.20 to read and $20 of output.
const MINUTE = 60_000;
const micros = (usd) => Math.round(usd * 1e6);
const by = (key, rows) => Object.fromEntries(rows.map((row) => [row[key], micros(row.usd)]));
const finding = ({ findings }, title) => findings.find((found) => found.title.includes(title));
const text = (chars) => 'x'.repeat(chars);

/** A startup of 10,000 tokens, a result of 5,000 that two requests carry, and a prompt of 400. */
function threeRequests(home, setting) {
  const session = home.session(setting).prompt('Go.');
  billCall(session, { written: 10_000 }, 'Read', text(14_000));
  bill(session, { read: 10_000, written: 5100 });
  return bill(session.prompt('More.'), { read: 15_100, written: 500 });
}
const THREE_REQUESTS = {
  startup: 10_000 * 5.4,
  results: 5000 * 5.2,
  replies: 100 * 5.2 + 100 * 5,
  prompts: 400 * 5,
  output: 300 * 20,
};

test('each source pays for its tokens once fresh, and then in every later request', () => {
  const home = new Home();
  const session = threeRequests(home);
  const { spend, sessions, dearestResults, dearSessions, answers } = home.save(session).audit();
  expect(by('source', spend.bySource)).toEqual(THREE_REQUESTS);
  expect(
    by(
      'name',
      spend.byName.filter(({ source }) => source === 'replies'),
    ),
  ).toEqual({ Read: 520, text: 500 });
  expect(sessions).toMatchObject([{ usd: spend.usd, peakTokens: 15_600, file: home.fileOf(session) }]);
  expect(dearestResults).toMatchObject([
    { tool: 'Read', tokens: 5000, requests: 2, file: home.fileOf(session), line: 2 },
  ]);
  expect(dearSessions[0].main.curve.series).toContainEqual({ source: 'results', tokens: [0, 5000, 5000] });
  expect(answers.periods).toContain('nothing to compare with');
  expect(total(JSON.parse(home.ok('query', 'spend')).rows)).toBeCloseTo(spend.usd, 9);
  expect(JSON.parse(home.ok('query', 'dearSessions')).rows[0].why).toBe(
    '3 requests carried 13,600 tokens on average, with no compaction; the largest part, 61%, went to the startup context.',
  );
});

test('a filter charges only its own requests, for all that they carried', () => {
  const home = new Home();
  const session = threeRequests(home).wait(86_400_000).prompt('Again.');
  bill(session, { read: 15_600, written: 100 });
  home.save(session, threeRequests(home, { project: 'shop', day: 1 }));
  const { spend } = home.audit('--since', '2026-11-02', '--project', home.path('code/api'));
  expect(by('source', spend.bySource)).toEqual({
    startup: 2000,
    results: 1000,
    replies: 540,
    prompts: 80,
    output: 2000,
  });
});

test('a fork carries what it copied, and pays only for its own requests', () => {
  const home = new Home();
  const origin = threeRequests(home);
  const fork = bill(forkOf(origin, 'fork').prompt('Again.'), { read: 15_600, written: 100 });
  const { spend, sessions } = home.save(origin, fork).audit();
  expect(by('session', sessions).fork).toBe(15_600 * 0.2 + 100 * 5 + 100 * 20);
  expect(by('source', spend.bySource).results).toBe(THREE_REQUESTS.results + 5000 * 0.2);
});

test('a compaction leaves the startup and a summary, and other shrinking cuts the newest layers', () => {
  const home = new Home();
  const session = bill(threeRequests(home), { read: 12_100 });
  bill(session.compact(100), { read: 10_000, written: 3000 });
  const { spend, dearSessions } = home.save(session).audit();
  expect(by('source', spend.bySource)).toMatchObject({ results: 5000 * 5.2 + 2000 * 0.2, summaries: 3000 * 5 });
  expect(dearSessions[0].main.curve.compactions).toEqual([5]);
});

test('thinking with no recorded text gets the output that the rest of its reply leaves', () => {
  const home = new Home();
  const blocks = [
    { type: 'thinking', thinking: '', signature: 'abc' },
    { type: 'text', text: text(278) },
  ];
  const session = bill(home.session().prompt('Go.'), { written: 10_000, output: 3000 }, { blocks });
  const { spend } = home.save(bill(session, { read: 10_000, written: 3000 })).audit();
  expect(by('name', spend.byName)).toMatchObject({ thinking: 2900 * 5, text: 100 * 5 });
});

test('a session’s price includes its subagents, which the sources tell apart', () => {
  const home = new Home();
  const session = home.session().prompt('Go.');
  const child = session.delegate({ subagent_type: 'builder' }, MODELS.opus, (run) => bill(run, { written: 90_000 }));
  const { spend, sessions, dearSessions } = home.save(session.say(), child).audit();
  expect(sessions[0].usd).toBeCloseTo(spend.usd, 9);
  expect(spend.bySource[0]).toMatchObject({ source: 'startup', subagentsUsd: expect.closeTo(0.45, 3) });
  expect(dearSessions[0].subagents).toMatchObject([{ agentType: 'builder', runs: 1 }]);
  expect(JSON.parse(home.ok('query', 'dearSessions')).rows[0].why).toMatch(
    /^9\d% of it went to 1 subagent run \(builder\)/,
  );
});

test('search fees are side requests', () => {
  const home = new Home();
  const fields = { toolUseResult: { query: 'tides', results: [], searchCount: 3 } };
  const { spend } = home.save(home.session().prompt('Go.').call('WebSearch', {}, { fields })).audit();
  expect(by('source', spend.bySource)['side-requests']).toBe(30_000);
});

test('an unpriced model is unpriced, never free', () => {
  const home = new Home();
  const alone = home.save(threeRequests(home, { model: 'in-house' })).audit();
  expect(alone.spend).toMatchObject({ usd: null, bySource: [], unpriced: [{ model: 'in-house', requests: 3 }] });
  expect([alone.sessions[0], alone.heavyResults[0], alone.windows.peaks[0], alone.spend.replay[0]]).toMatchObject(
    Array(4).fill({ usd: null }),
  );
  expect(home.save(threeRequests(home)).audit().answers.spend).toContain('3 unpriced requests are not in it');
});

test('a rebuild has one cause, and costs what writing did above reading', () => {
  const home = new Home();
  const session = bill(home.session().prompt('Go.'), { written: 200_000, output: 0 });
  const again = (usage, message) => bill(session, { ...usage, output: 0 }, message);
  again({ read: 150_000, written: 50_000 }, { diagnostics: { cache_miss_reason: { type: 'tools_changed' } } });
  session.wait(10 * MINUTE);
  // More was read than written, and it is a rebuild all the same.
  again({ read: 120_000, written: 80_000 });
  session.wait(10 * MINUTE);
  again({ read: 190_000, written: 10_000, hour: true });
  again({ written: 200_000 }, { model: MODELS.sonnet });
  const result = home.save(session).audit();
  expect(by('cause', result.spend.rebuilds)).toEqual({
    'tools-changed': 50_000 * 4.8,
    idle: 80_000 * 4.8,
    unknown: 10_000 * 7.8,
    'model-changed': 200_000 * 2.4,
  });
  expect(finding(result, 'after a change of model').value).toBeCloseTo(0.48, 9);
});

test('going back to a large session saves only what a compacted one would not have written', () => {
  const home = new Home();
  const session = bill(home.session().prompt('Go.'), { written: 10_000 });
  bill(session.prompt('On.'), { read: 10_000, written: 190_000 });
  bill(session.wait(30 * MINUTE).prompt('Back.'), { written: 200_100 });
  const found = finding(home.save(session).audit(), 'before a break');
  expect([micros(found.value), found.anchor]).toEqual([150_000 * 4.8, `session-${session.setting.sessionId}`]);
});

test('a small result early on costs more to carry than a large one at the end', () => {
  const home = new Home();
  const session = home
    .session()
    .prompt('Go.')
    .call('Bash', { command: 'git log' }, { result: text(22_400) });
  for (let turn = 0; turn < 120; turn += 1) session.call('Edit');
  session.call('mcp__wiki__get', {}, { result: text(84_000) }).say();
  const result = home.save(session).audit();
  expect(result.dearestResults).toMatchObject([
    { target: 'git', tokens: 8000, requests: 122 },
    { tool: 'mcp__wiki__get', tokens: 30_000, requests: 1 },
  ]);
  expect([result.heavyPrograms[0].name, result.heavyServers[0].name]).toEqual(['git', 'wiki']);
  const cap = finding(result, 'Cap the output of shell');
  expect(cap.value).toBeCloseTo(result.dearestResults[0].usd * (1 - 2350 / 22_400), 9);
  expect(finding(result, 'Cap the output of MCP').advice).toContain('MAX_MCP_OUTPUT_TOKENS');

  rmSync(home.fileOf(session));
  const later = home.write({ '.claude/settings.json': { bashOutputMaxChars: 8000 } }).audit();
  expect([finding(later, 'Cap the output of shell'), later.dearestResults[0].gone]).toEqual([undefined, true]);
});

test('refusals with no answer between them are one limit hit, explained by the five hours before', () => {
  const home = new Home();
  const early = bill(home.session({ startedAt: START - 301 * MINUTE }).prompt('Go.'), { written: 900_000 });
  const other = bill(home.session({ project: 'shop', startedAt: START - 60 * MINUTE }).prompt('Go.'), {
    written: 200_000,
  });
  const session = bill(home.session().prompt('Go.'), { written: 100_000 });
  session.refuse().wait(MINUTE).prompt('Please.').refuse();
  bill(session.wait(360 * MINUTE).prompt('Now.'), { read: 100_000 }).refuse();
  home.save(early, other, session);
  const ids = [other, session].map(({ setting }) => setting.sessionId);
  const { limitHits, coverage } = home.audit();
  expect(coverage.requests).toBe(4);
  expect(
    limitHits.map(({ refusals, usd, sessions }) => [refusals, micros(usd), sessions.map((one) => one.session)]),
  ).toEqual([
    [2, 1_504_000, ids],
    [1, 22_000, [ids[1]]],
  ]);
  expect(home.audit('--project', home.path('code/api')).limitHits[0]).toMatchObject({
    sessions: [{ session: ids[1] }],
    otherProjectsUsd: expect.closeTo(1.002, 9),
  });
});

test('the dearest five hours are not those with the most tokens', () => {
  const home = new Home();
  const cheap = bill(home.session({ model: MODELS.haiku }).prompt('Go.'), { written: 90_000 });
  const dear = bill(home.session({ startedAt: START + 400 * MINUTE }).prompt('Go.'), { written: 10_000 });
  expect(home.save(cheap, dear).audit().windows.peaks).toMatchObject([{ freshTokens: 10_100 }]);
});

test('a period is set against the one before, and the sources that moved most come first', () => {
  const home = new Home();
  for (let day = 0; day < 14; day += 1)
    home.save(bill(home.session({ day }).prompt('Go.'), { written: day < 7 ? 10_000 : 30_000 }));
  const { comparison, answers } = home.audit();
  expect(comparison).toMatchObject({
    days: 7,
    current: { requests: 7, contextPerRequest: 30_000, startupTokens: 30_000, usdPerRequest: expect.closeTo(0.152, 9) },
    before: { requests: 7, contextPerRequest: 10_000, startupTokens: 10_000 },
  });
  expect(answers.periods).toContain('a request cost 192% more; the spend on the startup context rose most');
  expect(home.audit('--since', '2026-11-12').comparison).toMatchObject({ days: 3, before: { requests: 3 } });
  expect(home.audit('--since', '2026-11-03').comparison).toBeNull();
});

test('a startup part is a finding once it has grown by half and by 1,000 tokens', () => {
  const home = new Home();
  const sizes = (grown) => ({
    '/rules/doubled.md': grown ? 11_200 : 5600,
    '/rules/small.md': grown ? 2000 : 200,
    '/rules/large.md': grown ? 34_000 : 28_000,
  });
  home.days(3, { instructions: sizes(false) }).days(2, { instructions: sizes(true) }, undefined, { from: 3 });
  const result = home.audit();
  expect(result.startupGrowth.parts).toMatchObject([{ name: '/rules/doubled.md', tokensBefore: 2000, tokens: 4000 }]);
  expect(finding(result, 'has grown')).toMatchObject({
    evidence: 'from about 2,000 to 4,000 tokens, since 4 Nov 2026',
    savedUsd: expect.closeTo((2 * 2000 * 5) / 1e6, 4),
  });
  expect(home.days(1, { instructions: sizes(false) }, undefined, { from: 5 }).audit().startupGrowth.parts).toEqual([]);
});

test('the client’s own total shows what is unrecorded, and a fork’s is left out', () => {
  const home = new Home();
  const origin = threeRequests(home);
  const fork = bill(forkOf(origin, 'fork').prompt('Again.'), { read: 15_600 });
  for (const { rows, setting } of [origin, fork])
    rows.push({ type: 'cost-state', sessionId: setting.sessionId, totalCostUSD: 0.1 });
  expect(home.save(origin, fork).audit().spend.reconciliation).toMatchObject({
    sessions: 1,
    leftOut: 1,
    unrecordedUsd: expect.closeTo(0.01098, 9),
  });
});

test('instructions that are loaded twice are priced', () => {
  const rules = 'Always run the tests. '.repeat(200);
  const home = new Home().write({ '.claude/CLAUDE.md': rules, 'code/api/CLAUDE.md': rules });
  const files = ['.claude/CLAUDE.md', 'code/api/CLAUDE.md'].map((name) => home.path(name));
  const result = home.days(2, { instructions: Object.fromEntries(files.map((file) => [file, rules.length])) }).audit();
  expect(finding(result, 'loaded twice')).toMatchObject({
    value: expect.closeTo(named(result.spend.byName, files[1]).usd, 4),
    locations: { Repeated: { file: files[1] } },
  });
});

test('unused connectors are told above 1% of the spend, and Artifact with its switch', () => {
  const audit = (chars) =>
    new Home().days(25, { tools: { ...TOOLS, Artifact: 30_000 }, servers: { 'claude.ai Mail': chars } }).audit();
  const result = audit(3000);
  expect(finding(result, 'connector').advice).toContain('disableClaudeAiConnectors');
  expect(finding(result, 'Artifact').advice).toContain('enableArtifact');
  expect(finding(audit(100), 'connector')).toBeUndefined();
});

test('--redact leaves no private name in the ledger, and keeps the client’s own', () => {
  const home = new Home();
  const session = home.session({ project: 'SECRET', sessionId: 'SECRET-1' }).prompt('Go.');
  session
    .startup({ instructions: { '/SECRET/CLAUDE.md': 900 } })
    .call('Bash', { command: 'SECRET' }, { result: text(50_000) });
  session.call('Skill', { skill: 'SECRET' }).row({
    type: 'user',
    isMeta: true,
    message: { content: 'Base directory for this skill: /skills/SECRET\nDo it.' },
  });
  session
    .attach({ type: 'edited_text_file', snippet: text(900) })
    .call('mcp__SECRET__get', {}, { result: text(50_000) });
  const child = session.delegate({ subagent_type: 'SECRET' }, 'SECRET-model', () => {});
  home.save(
    session
      .wait(30 * MINUTE)
      .say()
      .refuse(),
    child,
  );
  expect(home.audit().spend.byName.map(({ name }) => name)).toContain('skill:SECRET');
  const { spend, ...rest } = home.audit('--redact', '--out', 'report.html');
  expect(JSON.stringify([spend, rest]) + home.read('report.html')).not.toContain('SECRET');
  expect(spend.byName.map(({ name }) => name)).toEqual(expect.arrayContaining(['edited_text_file', 'idle', 'Bash']));
});

test('the demo has a long session with a compaction, a rebuild and a limit hit, and advises a window', () => {
  const { dearSessions, limitHits, actions, startupGrowth } = new Home().audit('--demo');
  const { peakTokens, curve } = dearSessions[0].main;
  expect(peakTokens).toBeGreaterThan(200_000);
  expect([curve.compactions.length, curve.rebuilds[0].cause, limitHits.length]).toEqual([1, 'idle', 1]);
  expect(curve.requests.length).toBeLessThan(110);
  expect(actions.map(({ kind }) => kind)).toContain('compact-window');
  expect(startupGrowth.parts).toHaveLength(1);
});
