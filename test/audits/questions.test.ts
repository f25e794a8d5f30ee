import { expect, test } from 'vitest';
import { Home, MODELS, named, TOOLS } from '../support/home.ts';

/** What the builder takes for one reply. */
const REPLY_MS = 3750;
const auditOf = (work, loaded = {}, home = new Home()) => home.days(1, loaded, work).audit();
const use = (id, name, input = {}) => ({ type: 'tool_use', id, name, input });

test('startup: parts are estimated by tokenizer, and add up to the measured total', () => {
  const startupOn = (model, input_tokens) => {
    const home = new Home();
    const session = home
      .session({ model })
      .prompt('Hi')
      .startup({ tools: { Bash: 9500 }, instructions: { '/a/CLAUDE.md': 5320 } });
    const [{ tokens, parts }] = home
      .save(session.reply([{ type: 'text' }], { usage: { input_tokens } }))
      .audit().startup;
    expect(parts.reduce((total, part) => total + part.tokens, 0)).toBe(tokens);
    return ['Bash', '/a/CLAUDE.md'].map((name) => named(parts, name).tokens);
  };
  expect(startupOn(MODELS.opus, 20_000)).toEqual([3800, 1900]);
  expect(startupOn('claude-opus-4-6', 20_000)).toEqual([2500, 1400]);
  expect(startupOn(MODELS.opus, 4100)[0]).toBeLessThanOrEqual(1900);
});

test('startup: a session that opens with a summary is no sample', () => {
  const home = new Home();
  expect(
    home.save(home.session().row({ type: 'system', subtype: 'compact_boundary' }).prompt('Hi').say()).audit().startup,
  ).toEqual([]);
});

test('time: overlapping work counts once, and waiting for the user is left out', () => {
  const { time } = auditOf((session) => {
    session
      .reply([use('a', 'Bash'), use('b', 'Bash')])
      .result('a', { ms: 4000 })
      .result('b', { ms: 1000 });
    session
      .call('AskUserQuestion', {}, { ms: 600_000 })
      .call('Edit', {}, { ms: 90_000, isError: true, result: "The user doesn't want to proceed" });
    session.hook('PostToolUse:Edit', 'lint', 700).wait(3_600_000).prompt('Back');
    session.wait(9000).row({ type: 'system', subtype: 'compact_boundary', compactMetadata: { durationMs: 9000 } });
    return session.delegate({}, MODELS.haiku, (run) => run.call('Bash', {}, { ms: 2450 }));
  });
  expect(Object.fromEntries(time.split.map(({ activity, ms }) => [activity, ms]))).toEqual({
    model: 5 * REPLY_MS,
    tools: 5000,
    subagents: 2 * REPLY_MS + 2500,
    hooks: 700,
    compaction: 9000,
  });
  expect(time.speeds.map(({ tokensPerSecond }) => tokensPerSecond)).toEqual([40, 40]);
});

const hookSettings = (event, matcher, ...commands) => ({
  '.claude/settings.json': {
    hooks: { [event]: [{ matcher, hooks: commands.map((command) => ({ type: 'command', command })) }] },
  },
});
const FAILED = { type: 'hook_non_blocking_error' };

test('hooks: one that always fails is a top finding, and a silent one is unobserved', () => {
  const home = new Home().write(hookSettings('PreToolUse', 'Write', 'broken', 'silent'));
  const { hooks, findings } = home
    .days(4, { tools: TOOLS }, (session) => session.call('Write').hook('PreToolUse:Write', 'broken', 2, FAILED))
    .audit();
  expect(hooks).toMatchObject([
    { label: 'broken (Write)', owner: 'user', runs: 4, failures: 4, p50Ms: 2 },
    { label: 'silent (Write)', state: 'unobserved', runs: 0, p50Ms: null, blockingMs: null },
  ]);
  expect(findings).toMatchObject([{ title: 'The Write hook fails every time' }]);
});

test('hooks: failures are all that a silent hook records, so they alone do not mean always', () => {
  const home = new Home().write(hookSettings('PreToolUse', 'Write', 'flaky'));
  const { hooks, findings } = home
    .days(4, { tools: TOOLS }, (session) =>
      session.call('Write').call('Write').hook('PreToolUse:Write', 'flaky', 2, FAILED),
    )
    .audit();
  expect([hooks[0].failures, findings]).toEqual([4, []]);
});

test('hooks: parallel ones block once, a run recorded twice counts once, and injected text is startup cost', () => {
  const home = new Home();
  const session = home
    .session()
    .hook('SessionStart:startup', 'remind', 5, { content: 'x'.repeat(280) })
    .prompt('Hi')
    .say();
  session.hook('Stop', 'slow', 900, { toolUseID: 'stop', type: 'hook_cancelled', timedOut: true });
  session.row({
    type: 'system',
    subtype: 'stop_hook_summary',
    toolUseID: 'stop',
    hookInfos: [
      { command: 'quick', durationMs: 100 },
      { command: 'slow', durationMs: 900 },
    ],
  });
  const { hooks, startup } = home.save(session).audit();
  expect(hooks).toMatchObject([
    { label: 'slow', runs: 1, timeouts: 1, blockingMs: 900 },
    { injectedChars: 280 },
    { label: 'quick', blockingMs: 0 },
  ]);
  expect(named(startup[0].parts, 'remind')).toMatchObject({ kind: 'hook', chars: 280 });
});

test.each([
  ['shell only', 'Bash Bash'],
  ['coding', 'Read Edit Bash'],
  ['research', 'Read WebFetch'],
  ['orchestration', 'Agent Agent Agent Read Edit Bash'],
  ['wide', 'Read Edit Bash Write Grep Glob Skill WebFetch WebSearch'],
  ['no tools', ''],
])('sessions: %s is %j', (kind, tools) => {
  expect(auditOf((session) => (tools.match(/\w+/g) ?? []).map((tool) => session.call(tool))).sessions[0].class).toBe(
    kind,
  );
});

test('sessions: the tree, loaded against used, and what short runs took to start', () => {
  const result = auditOf(
    (session) => {
      const runs = [];
      runs.push(
        session
          .call('Bash')
          .delegate({ subagent_type: 'lead' }, MODELS.opus, (lead) =>
            runs.push(lead.delegate({ model: 'haiku' }, MODELS.haiku, (run) => run.call('Read'))),
          ),
      );
      return runs;
    },
    { tools: TOOLS },
  );
  expect(result.sessions[0].tree).toMatchObject([
    { agentType: 'lead', model: 'Opus 5.6', depth: 1 },
    { model: 'Haiku 5.5', depth: 2 },
  ]);
  expect(result.sessionClasses).toMatchObject([{ toolsLoaded: 3, toolsUsed: 1, skillsLoaded: null }]);
  expect(result.delegation).toMatchObject({ sessions: 1, runs: 2, shortRuns: 2, shortRunStartupTokens: 14 });
  expect(result.subagents.byFamily).toContainEqual(
    expect.objectContaining({ family: 'opus', delegating: 1, mechanical: 0 }),
  );
});

test('failures: causes, streaks, denied calls and an example', () => {
  const denied = { isError: true, fields: { toolDenialKind: 'permission-rule' } };
  const failed = { isError: true, result: 'Exit code 1' };
  const result = auditOf((session) =>
    [failed, failed, denied, failed, {}, failed].map((outcome, index) =>
      session.call('Bash', { command: `c${index}` }, outcome),
    ),
  );
  expect(result.failures).toMatchObject([
    { cause: 'exit-code', count: 4, line: 12, file: expect.stringMatching(/\.jsonl$/) },
    { cause: 'denied-by-rule', count: 1, line: 6 },
  ]);
  expect([result.failureTotals, result.streaks]).toMatchObject([
    { calls: 6, failed: 5, deniedByRule: 1, longestStreak: 4 },
    [{ length: 4 }],
  ]);
});

test('heavy results: by tool and by program', () => {
  const result = auditOf((session) =>
    [10, 20, 30_000].map((tokens) =>
      session.call('Bash', { command: tokens > 20 ? 'git log' : 'ls' }, { result: 'x'.repeat(tokens * 2.8) }),
    ),
  );
  expect(result.heavyResults).toMatchObject([
    { name: 'Bash', results: 3, tokens: 30_030, p50Tokens: 20, p95Tokens: 30_000, maxTokens: 30_000 },
  ]);
  expect(result.heavyPrograms).toMatchObject([
    { name: 'git', tokens: 30_000 },
    { name: 'ls', tokens: 30 },
  ]);
});

test('server costs: the fixed charge, and a command-line tool in use for the same job', () => {
  const home = new Home().write({ '.claude.json': { mcpServers: { github: {} } } });
  home.days(10, { tools: { ...TOOLS, mcp__github__get: 2500 }, servers: { github: 280 } }, (session, day) => [
    session.call('Bash', { command: 'gh pr list' }),
    day === 0 && session.call('mcp__github__get'),
  ]);
  const { serverCosts, findings } = home.audit();
  expect(serverCosts).toMatchObject([
    { name: 'github', tokens: 1100, sessions: 10, calls: 1, program: 'gh', programRuns: 10 },
  ]);
  expect(findings).toMatchObject([{ title: 'gh may do the github server’s job' }]);
});

test('habits: each is counted, and their innocent twins are not', () => {
  const denied = { isError: true, fields: { toolDenialKind: 'permission-rule' } };
  const { habits } = auditOf((session) => {
    for (const command of ['cat a.ts', "sed -i 's/a/b/' a.ts", 'sleep 30', 'grep x a.ts'])
      session.call('Bash', { command });
    session
      .call('Bash', { command: 'rm x' }, denied)
      .call('Bash', { command: 'rm x' }, denied)
      .prompt('Try now')
      .call('Bash', { command: 'rm x' });
    for (const file_path of ['a', 'b', 'c', 'd']) session.call('Read', { file_path });
    session.call('Edit').reply(['e', 'f', 'g', 'h'].map((id) => use(id, 'Read')));
    const together = session.time;
    return Array.from({ length: 7 }, () =>
      Object.assign(session, { time: together }).delegate({}, MODELS.haiku, () => {}),
    );
  });
  expect(Object.fromEntries(habits.map(({ habit, times }) => [habit, times]))).toEqual({
    'shell-read': 1,
    'shell-edit': 1,
    sleep: 1,
    'repeat-refused': 1,
    'serial-reads': 1,
    'fan-out': 1,
  });
});

test('windows and cache: five hours roll, and writes are split by lifetime', () => {
  const home = new Home();
  const session = home.session().prompt('Hi');
  const hour = { cache_creation_input_tokens: 1000, cache_creation: { ephemeral_1h_input_tokens: 1000 } };
  for (const [minutes, usage] of [
    [0, hour],
    [30, hour],
    [120, hour],
    [200, { cache_creation_input_tokens: 500 }],
    [1, { cache_read_input_tokens: 3500 }],
  ]) {
    session
      .wait(minutes * 60_000)
      .prompt('On')
      .reply([{ type: 'text' }], { usage });
  }
  const { windows, cache } = home.save(session).audit();
  expect(windows.peaks).toMatchObject([{ freshTokens: 3000, freshPerHour: 600 }]);
  expect(cache).toMatchObject({
    hitRatio: 0.5,
    cacheWrite5m: 500,
    cacheWrite1h: 3000,
  });
});

test('a hook that is recorded after its call’s result is hook time, and not the tool’s', () => {
  const { time } = new Home()
    .days(1, {}, (session) => {
      let toolUseID: string | undefined;
      session.call('Bash', {}, { ms: 5000, meanwhile: (id) => (toolUseID = id) });
      session.wait(-4000).hook('PostToolUse:Bash', 'format.sh', 4000, { toolUseID });
    })
    .audit();
  expect(Object.fromEntries(time.split.map(({ activity, ms }) => [activity, ms]))).toMatchObject({
    hooks: 4000,
    tools: 1000,
  });
});
