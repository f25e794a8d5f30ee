import { expect, test } from 'vitest';
import { agentFile, Home, idsOf, MODELS, TOOLS } from '../support/home.ts';

const LOADED = { tools: { ...TOOLS, Workflow: 25_000 } };
const LATER = { startedAt: Date.now() + 3_600_000 };

/** A request for each size of context, which reads from the cache what the one before had sent. */
const requests = (contexts) => (session) =>
  contexts.forEach((context, index) => {
    const read = Math.min(context, contexts[index - 1] ?? 0);
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: context - read,
      output_tokens: 50,
    };
    session.prompt('More.').reply([{ type: 'text', text: 'Done.' }], { usage });
  });
const upTo = (peak) => requests([20_000, ...Array(100).fill(peak)]);
const homeWith = (peak, setting, files = {}) => new Home().write(files).days(3, LOADED, upTo(peak), setting);
const windowIn = ({ actions }) => actions.find(({ kind }) => kind === 'compact-window');

test('a window of 200,000 is proposed with all four windows, modelled, whatever the filter', () => {
  const home = homeWith(350_000);
  const action = windowIn(home.audit());
  expect(action).toMatchObject({ settings: { autoCompactWindow: 200_000 }, basis: 'modelled', savedUsdByUpdate: 0 });
  expect(action.windows.map(({ window, addedCompactions }) => [window, addedCompactions])).toEqual([
    [400_000, 0],
    [300_000, 3],
    [250_000, 3],
    [200_000, 3],
  ]);
  // Each of 99 requests reads 290,000 tokens fewer; the compaction costs a summary and a refill.
  expect(action.savedUsd / 3).toBeCloseTo((99 * 290_000 * 0.2 - 8000 * 20 - 20_000 * 0.2 - 40_000 * 5) / 1e6, 1);
  const evidence = 'in all history 3 conversations ran past 167,000 tokens; 3 more compactions';
  expect([action, ...['2026-11-03', '2026-12-01'].map((day) => windowIn(home.audit('--since', day)))]).toMatchObject([
    { evidence },
    { evidence, savedUsd: expect.closeTo(action.savedUsd / 3) },
    { evidence, savedUsd: null },
  ]);
});

test.each([
  ['short sessions', 150_000, {}],
  ['that window in force', 350_000, { autoCompactWindow: 200_000 }],
  ['a variable that beats the key', 350_000, { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '400000' } }],
  ['a percentage that would halve it', 350_000, { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' } }],
  ['compaction switched off', 350_000, { autoCompactEnabled: false }],
])('none is proposed with %s', (_, peak, settings) => {
  expect(windowIn(homeWith(peak, {}, { '.claude/settings.json': settings }).audit())).toBeUndefined();
});

test('a saving that today’s client makes by itself is not counted, and an older one is told what updating gives', () => {
  expect(windowIn(homeWith(600_000).audit())).toBeUndefined();
  const action = windowIn(homeWith(600_000, { version: '2.1.330' }).audit());
  expect([action.savedUsdByUpdate, action.evidence]).toEqual([
    action.savedUsd,
    expect.stringContaining('100% of the saving'),
  ]);
});

test('the plan counts a token that two actions save once', () => {
  const { actions, plan } = homeWith(350_000).days(20, LOADED, upTo(350_000), { from: 3 }).audit();
  const alone = actions.map(({ savedUsd }) => savedUsd);
  expect(actions.map(({ kind }) => kind)).toEqual(['deny-tool', 'compact-window']);
  expect(plan.savedUsd).toBeGreaterThan(Math.max(...alone));
  expect(plan.savedUsd).toBeLessThanOrEqual(alone[0] + alone[1] + 1e-6);
});

const thrashes = (session) =>
  session.row({ type: 'assistant', apiError: 'autocompact_thrashing', message: { model: '<synthetic>', content: [] } });

test.each([
  ['too early', 1, upTo(60_000)],
  ['worked', 3, upTo(60_000)],
  ['hurt', 3, upTo(400_000)],
  ['hurt', 1, (session) => thrashes(session.say())],
])('once applied it has %s after %d sessions', (verdict, sessions, work) => {
  const home = homeWith(350_000);
  home.ok('apply', '--yes', 'compact-window:200000');
  const [row] = home.days(sessions, LOADED, work, LATER).audit().followUp;
  expect([row.verdict, row.usdPerRequestAfter === null]).toEqual([verdict, sessions === 1]);
  expect(row.usdPerRequestPredicted).toBeLessThan(row.usdPerRequestBefore);
});

test('dearer sessions that never came near the window do not show that it hurt', () => {
  const home = homeWith(350_000);
  home.ok('apply', '--yes', 'compact-window:200000');
  const [row] = home.days(3, LOADED, upTo(120_000), { ...LATER, model: 'claude-fable-5' }).audit().followUp;
  expect([row.verdict, row.usdPerRequestAfter > row.usdPerRequestBefore]).toEqual(['too early', true]);
});

test.each([
  ['', true],
  ['autoCompactWindow: 1000000\n', false],
])('for the long runs of an agent with %j, a window is proposed: %s', (line, isProposed) => {
  const home = new Home().write({ '.claude/agents/deep.md': agentFile('deep', line) });
  home.days(3, LOADED, (session) => session.delegate({ subagent_type: 'deep' }, MODELS.opus, upTo(350_000)));
  expect(windowIn(home.audit()) !== undefined).toBe(isProposed);
});

test.each([
  ['100000', 'compact-window:200000'],
  ['300000', 'fix-setting:autoCompactWindow'],
])('a window of "%s" in quotes gets one action, %s', (autoCompactWindow, id) => {
  expect(idsOf(homeWith(350_000, {}, { '.claude/settings.json': { autoCompactWindow } }).audit())).toEqual([id]);
});
