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

const LEAKING = [
  [{ subagent_type: 'loose' }],
  [{ subagent_type: 'general-purpose' }],
  [{ subagent_type: 'Explore' }],
  [{ subagent_type: 'pinned' }],
];

test('own agents are pinned, others get a default, and Explore gets a note', () => {
  const result = auditRuns(LEAKING);
  expect(idsOf(result)).toEqual(['default-model:subagents', 'pin-model:loose']);
  expect(result.subagents.notes).toMatchObject([{ agentType: 'Explore', leaks: 1, reason: 'ignores-default' }]);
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
  expect(auditRuns([LEAKING[0], research, research, research]).actions).toEqual([]);
});
