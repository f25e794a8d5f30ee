import { expect, test } from 'vitest';
import { callsOf, forkOf, Home, jsonl, MODELS, named, TOOLS } from '../support/home.ts';

const call = (id, name = 'Bash') => ({ type: 'tool_use', id, name, input: {} });
const text = [{ type: 'text', text: 'Hi' }];
const withoutRequestIds = ({ rows }) => jsonl(rows.map(({ requestId, ...row }) => row));

test('one message on three lines with no request id is one request, with the last output count', () => {
  const home = new Home();
  const session = home
    .session()
    .prompt('Hi')
    .reply([...text, call('a'), call('b')]);
  for (const [index, output_tokens] of [9, 9, 159].entries()) session.rows[index + 1].message.usage = { output_tokens };
  const result = home.write({ '.claude/projects/p/s.jsonl': withoutRequestIds(session) }).audit();
  expect(result).toMatchObject({
    coverage: { requests: 1, toolCalls: 2 },
    usage: { output: 159, outputIsLowerBound: false },
  });
});

test('output of a request with no stop reason is shown as a lower bound', () => {
  const home = new Home();
  const result = home.save(home.session().prompt('Hi').reply(text, { stop_reason: null })).audit('--out', 'r.html');
  expect(result).toMatchObject({ coverage: { unfinishedRequests: 1 }, usage: { outputIsLowerBound: true } });
  expect(home.read('r.html')).toContain('at least 150 output');
});

test.each(['origin', 'fork'])(
  'copied history is counted once and stays with its origin, with the %s read first',
  (first) => {
    const home = new Home();
    const origin = home.session({ sessionId: 'z-origin' }).prompt('Hi').startup({ tools: TOOLS }).call('Bash').say();
    const fork = forkOf(origin, 'a-fork').prompt('On').call('Read').say();
    home.save({ origin, fork }[first]).ok('ingest');
    home.save(origin, fork).write({ '.claude/projects/p/old.orphaned-1.jsonl': String(forkOf(origin, 'a-orphan')) });
    const result = home.audit();
    expect(result.coverage).toMatchObject({ sessions: 2, requests: 4, toolCalls: 2 });
    expect(result.sessions.map(({ session, tools }) => [session, tools[0].name]).sort()).toEqual([
      ['a-fork', 'Read'],
      ['z-origin', 'Bash'],
    ]);
    expect(result.startup).toMatchObject([{ samples: 1 }]);
  },
);

test('an origin that goes on after the fork keeps its history', () => {
  const home = new Home();
  const origin = home.session({ sessionId: 'z-origin' }).prompt('Hi').call('Bash').say();
  const fork = forkOf(origin, 'a-fork');
  fork.rows.unshift({ type: 'queue-operation', timestamp: new Date(fork.time).toISOString(), sessionId: 'a-fork' });
  const result = home.save(fork.prompt('On').say(), origin.wait(3_600_000).prompt('Later').say()).audit();
  expect(result.sessions.find(({ calls }) => calls > 0).session).toBe('z-origin');
});

test('rows that say they were forked never take over from their origin', () => {
  const home = new Home();
  const origin = home.session({ sessionId: 'z-origin' }).prompt('Hi').call('Bash').say();
  const fork = forkOf(origin, 'a-fork');
  for (const row of fork.rows) row.forkedFrom = { sessionId: 'z-origin' };
  const result = home.save(fork.prompt('On').say(), origin.wait(3_600_000).prompt('Later').say()).audit();
  expect(result.sessions.find(({ calls }) => calls > 0).session).toBe('z-origin');
});

test('a side question that replays a message under a new request id counts once', () => {
  const home = new Home();
  const session = home.session().prompt('Hi').say();
  const replay = {
    ...session.rows[1],
    requestId: 'another',
    uuid: 'new',
    agentId: 'aside_question-1',
    isSidechain: true,
  };
  const result = home
    .save(session)
    .write({ '.claude/projects/p/agent-aside_question-1.jsonl': jsonl([replay]) })
    .audit();
  expect(result).toMatchObject({ coverage: { requests: 1, sessions: 1, subagents: 0 }, usage: { output: 150 } });
});

test.each([0, 1, 2])('a replay with a larger prompt never outweighs its origin, read as file %i of three', (place) => {
  const home = new Home();
  const session = home.session().prompt('Hi').say();
  const [, { message, ...row }] = session.rows;
  const usage = { ...message.usage, input_tokens: 900 };
  const replay = jsonl([{ ...row, message: { ...message, usage }, agentId: 'aside_question-1', isSidechain: true }]);
  const files = ['here', 'there'].map((folder) => [`${folder}/agent-aside_question-1.jsonl`, replay]);
  for (const [name, lines] of files.toSpliced(place, 0, [session.path, String(session)]))
    home.write({ [`.claude/projects/${name}`]: lines }).ok('ingest');
  expect(home.audit().usage.input).toBe(message.usage.input_tokens);
});

test('of two models that served a session equally often, the same is named whichever came first', () => {
  const modelOf = (...models) => {
    const home = new Home();
    const session = home.session().prompt('Hi');
    for (const model of models) session.reply(text, { model });
    return home.save(session).audit().sessions[0].model;
  };
  expect(modelOf(MODELS.opus, MODELS.haiku)).toBe(modelOf(MODELS.haiku, MODELS.opus));
});

test('a gateway that reuses a message id makes a request each time', () => {
  const home = new Home();
  const session = (day) =>
    home
      .session({ day })
      .prompt('Hi')
      .reply([call(`call-${day}`)], { id: 'msg_1', stop_reason: null })
      .result(`call-${day}`)
      .reply(text, { id: 'msg_1' });
  home.write({
    '.claude/projects/p/a.jsonl': withoutRequestIds(session(0)),
    '.claude/projects/p/b.jsonl': withoutRequestIds(session(1)),
  });
  expect(home.audit().coverage).toMatchObject({ sessions: 2, requests: 4 });
});

test('with iterations, startup is the first alone, and an advisor is priced on its own model and is no leak', () => {
  const home = new Home();
  const iterations = [
    { type: 'message', input_tokens: 1e6 },
    { type: 'advisor_message', model: MODELS.opus, input_tokens: 1e6 },
    { type: 'message', input_tokens: 2e6 },
  ];
  const main = home.session({ model: MODELS.sonnet }).prompt('Hi');
  const child = main.delegate({}, MODELS.sonnet, (run) =>
    run.reply([call('c')], { usage: { input_tokens: 3e6, output_tokens: 0, iterations } }).result('c'),
  );
  const { subagentStartup, models, subagents, coverage } = home.save(main, child).audit();
  expect(subagentStartup[0].tokens).toBe(1e6);
  expect(models.find(({ model }) => model === 'Opus 5.6')).toMatchObject({ usd: 4, requests: 0 });
  expect([subagents.leaks.runs, subagents.byFamily[0].family, coverage.requests]).toEqual([0, 'sonnet', 3]);
});

test('model ids are read where they can be, and are otherwise unknown and unpriced', () => {
  const home = new Home();
  const arn = 'arn:aws:bedrock:us-east-1:123:application-inference-profile/abc';
  const ids = [
    'claude-opus-4-6[1m]',
    'claude-sonnet-4-20250514',
    'us.anthropic.claude-haiku-4-5-20251001-v1:0',
    'claude-opus-4-1@20250805',
    'claude-3-5-haiku-20241022',
    'claude-opus-9',
    arn,
  ];
  home.save(
    ...ids.map((model) =>
      home
        .session({ model })
        .prompt('Hi')
        .reply(text, { usage: { input_tokens: 1e6 } }),
    ),
  );
  const { models, coverage } = home.audit();
  expect(Object.fromEntries(models.map(({ model, usd }) => [model, usd]))).toEqual({
    'Opus 4.6': 5,
    'Sonnet 4': 3,
    'Haiku 4.5': 1,
    'Opus 4.1': expect.closeTo(15),
    'Haiku 3.5': null,
    'Opus 9': null,
    [arn]: null,
  });
  expect(coverage.unpricedRequests).toBe(3);
});

test('the served model counts, with the requested one beside it', () => {
  const home = new Home();
  const main = home.session().prompt('Hi');
  const swapped = main.delegate({ subagent_type: 'a', model: 'sonnet' }, MODELS.haiku, () => {});
  const changed = main.delegate({ subagent_type: 'b', model: 'sonnet' }, MODELS.haiku, (run) =>
    run.reply(text, { model: MODELS.sonnet }).say(),
  );
  const { byFamily, byType } = home.save(main, swapped, changed).audit().subagents;
  expect(byFamily).toMatchObject([{ family: 'haiku', runs: 2 }]);
  expect(byType).toMatchObject([
    { requestedModel: 'sonnet', model: 'Haiku 5.5' },
    { requestedModel: 'sonnet', model: 'Haiku 5.5', cause: 'per-call' },
  ]);
});

test.each([
  [MODELS.opus, { cache_creation_input_tokens: 1e6, cache_creation: { ephemeral_1h_input_tokens: 1e6 } }, 8],
  [MODELS.opus, { cache_creation_input_tokens: 1e6 }, 5],
  [MODELS.opus, { cache_read_input_tokens: 1e6, output_tokens: 1e6 }, 20.2],
  [MODELS.opus, { input_tokens: 1e6, speed: 'fast', inference_geo: 'us' }, 8.8],
  [MODELS.haiku, { input_tokens: 1e5 }, 0.01],
  [MODELS.haiku, { input_tokens: 2e5 }, 0.1],
])('%s with %j costs $%d', (model, usage, usd) => {
  const home = new Home();
  expect(home.save(home.session({ model }).prompt('Hi').reply(text, { usage })).audit().models[0].usd).toBeCloseTo(
    usd,
    6,
  );
});

test('filters and labels use one named zone, also within a session', () => {
  const home = new Home();
  home.env.TZ = 'America/Los_Angeles';
  home.save(
    home
      .session({ startedAt: Date.UTC(2026, 5, 10, 4, 8) })
      .prompt('Hi')
      .call('Bash')
      .wait(5 * 3_600_000)
      .prompt('Later')
      .call('Read'),
  );
  expect(callsOf(home.audit('--until', '2026-06-09'))).toEqual({ Bash: 1 });
  const later = home.audit('--since', '2026-06-10');
  expect([callsOf(later), later.coverage.zone]).toEqual([{ Read: 1 }, 'America/Los_Angeles']);
  expect(home.ok()).toContain('9 Jun to 10 Jun');
});

test('a renamed tool counts under its present name, and a synthetic reply is no request', () => {
  const home = new Home();
  const result = home
    .save(home.session().prompt('Hi').call('KillBash').call('KillShell').reply(text, { model: '<synthetic>' }))
    .audit();
  expect([named(result.tools, 'TaskStop').calls, result.coverage.requests]).toEqual([2, 2]);
});
