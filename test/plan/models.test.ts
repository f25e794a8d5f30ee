import { expect, test } from 'vitest';
import { agentFile, Home, idsOf, MODELS } from '../support/home.ts';

const FILES = {
  '.claude/agents/loose.md': agentFile('loose'),
  '.claude/agents/pinned.md': agentFile('pinned', 'model: opus\n'),
};

/** Audits one session whose spawns are each `[input, served model, tools called]`. */
function auditRuns(spawns, { version = '2.1.358', env = {} } = {}) {
  const home = new Home().write({ ...FILES, '.claude/settings.json': { env } });
  return home
    .days(
      1,
      {},
      (session) =>
        spawns.map(([input, model = MODELS.opus, tools = ['Edit']]) =>
          session.delegate(input, model, (run) => tools.map((tool) => run.call(tool))),
        ),
      { version },
    )
    .audit();
}

const SONNET_DEFAULT = { CLAUDE_CODE_SUBAGENT_MODEL: 'sonnet' };

test.each([
  ['inherited', 1, [{ subagent_type: 'loose' }], {}],
  ['inherited', 1, [{}, MODELS.opus, ['Bash', 'SubagentHandback']], {}],
  ['inherited', 0, [{}, MODELS.opus, ['Bash', 'WebFetch']], {}],
  ['inherited', 0, [{}, MODELS.opus, []], {}],
  ['inherited', 1, [{}], { env: SONNET_DEFAULT }],
  ['per-call', 0, [{ model: 'opus' }], {}],
  ['frontmatter', 0, [{ subagent_type: 'pinned' }], {}],
  ['fork', 0, [{ subagent_type: 'fork' }], {}],
  ['env', 0, [{}, MODELS.sonnet], { env: SONNET_DEFAULT }],
  ['env', 0, [{ model: 'opus' }, MODELS.sonnet], { env: SONNET_DEFAULT, version: '2.1.196' }],
  ['built-in', 0, [{ subagent_type: 'Explore' }, MODELS.haiku], { version: '2.1.196' }],
  ['unknown', 0, [{}, MODELS.haiku], {}],
])('the cause is %s, with %d leaks, for %j and %j', (cause, leaks, spawn, options) => {
  expect(auditRuns([spawn], options).subagents).toMatchObject({
    byCause: [{ cause, runs: 1 }],
    leaks: { runs: leaks },
  });
});

const EACH_KIND = [
  [{ subagent_type: 'loose' }],
  [{ subagent_type: 'general-purpose' }],
  [{ subagent_type: 'Explore' }],
  [{ subagent_type: 'pinned' }],
];
const LEAKING = Array(5).fill(EACH_KIND).flat();

test('own agents are pinned, others get a default, and Explore gets a note', () => {
  const result = auditRuns(LEAKING);
  expect(idsOf(result)).toEqual(['default-model:subagents', 'pin-model:loose']);
  expect(result.subagents.notes).toMatchObject([{ agentType: 'Explore', leaks: 5, reason: 'ignores-default' }]);
  const { usd, sonnet, haiku } = result.subagents.leaks;
  expect(sonnet.usd).toBeCloseTo(usd / 2, 9);
  expect(haiku.usd).toBeLessThan(sonnet.usd);
  expect(result.actions[0].savedUsdWithHaiku).toBeGreaterThan(result.actions[0].savedUsd);
});

test('an older client gets no default, which would override its pins', () => {
  const result = auditRuns(LEAKING, { version: '2.1.240' });
  expect(idsOf(result)).toEqual(['pin-model:loose']);
  expect(result.subagents.notes).toContainEqual(
    expect.objectContaining({ agentType: 'general-purpose', reason: 'old-client' }),
  );
  const { findings } = auditRuns(Array(5).fill(LEAKING[1]), { version: '2.1.240' });
  expect(findings).toContainEqual(
    expect.objectContaining({ unit: 'usd', advice: expect.stringContaining('override every pin') }),
  );
});

test('an agent whose work is mostly not mechanical is not pinned', () => {
  const research = [{ subagent_type: 'loose' }, MODELS.opus, ['WebSearch']];
  expect(auditRuns([...Array(5).fill(LEAKING[0]), ...Array(11).fill(research)]).actions).toEqual([]);
});

test('four leaks are too few for a pin, which waits for the fifth', () => {
  const { actions, waiting } = auditRuns(Array(4).fill(LEAKING[0]));
  expect([actions, waiting]).toMatchObject([[], [{ id: 'pin-model:loose', lacks: { count: 1, of: 'run', days: 0 } }]]);
});

test('an agent that reads and then answers at length is no leak, and a default says that it would move it', () => {
  const home = new Home().write(FILES).days(6, {}, (session) => {
    const judge = session.delegate({ subagent_type: 'loose' }, MODELS.opus, (run) => run.call('Read'));
    judge.rows.at(-1).message.content[0].text = 'First this, then that. '.repeat(300);
    return [judge, session.delegate({}, MODELS.opus, (run) => run.call('Edit'))];
  });
  const { actions, subagents } = home.audit();
  expect(subagents.leaks.runs).toBe(6);
  expect(actions).toMatchObject([{ kind: 'default-model', loses: expect.stringContaining('“loose” (6 runs)') }]);
  expect(home.ok('--json', '--redact')).not.toContain('loose');
});

test('runs whose work is unknown are no all-clear', () => {
  const home = new Home().days(1, {}, (session) => void session.delegate({}, MODELS.opus, (run) => run.call('Edit')));
  expect(home.audit().answers.subagents).toContain('1 cannot be judged');
});

const looseRuns = (work) => (session) => session.delegate({ subagent_type: 'loose' }, MODELS.opus, work);
const editsOften = (run) => {
  for (let call = 0; call < 30; call += 1) run.call('Edit', {}, { result: 'x'.repeat(30_000) });
};
const pinOf = (home) => home.audit().actions.find(({ kind }) => kind === 'pin-model');

test('a session on a Sonnet of long ago does not price the pin', () => {
  const home = new Home().write(FILES).days(5, {}, looseRuns(editsOften));
  const { savedUsd } = pinOf(home);
  home.days(1, {}, undefined, { from: -200, model: 'claude-sonnet-4-6' });
  expect([savedUsd > 0, pinOf(home).savedUsd]).toEqual([true, savedUsd]);
});

test('a reviewer whose one Write was refused has changed no file', () => {
  const reviews = (run) => run.call('Write', {}, { isError: true });
  const home = new Home().write(FILES).days(5, {}, (session) => {
    const run = looseRuns(reviews)(session);
    return run.say('A finding. '.repeat(400));
  });
  expect(home.audit().subagents.leaks.runs).toBe(0);
});

test('an agent that was the main thread in a forgotten project gets no pin', () => {
  const home = new Home().write(FILES).days(
    5,
    {},
    looseRuns((run) => run.call('Edit')),
  );
  expect(pinOf(home)).toBeDefined();
  const session = home.session({ project: 'secret' });
  session.rows.push({ type: 'agent-setting', agentSetting: 'loose', sessionId: session.setting.sessionId });
  home.save(session.prompt('Hi').say()).ok('forget', 'secret', '--yes');
  expect(pinOf(home)).toBeUndefined();
});
