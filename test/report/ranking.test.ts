import { expect, test } from 'vitest';
import { compareFindings, topFindings } from '../../src/audits/ranking.ts';
import { agentFile, Home, MODELS, TOOLS } from '../support/home.ts';

test('faults come first by gravity, then all savings by their dollars, then time and habits', () => {
  const inOrder = [
    { title: 'hurt', unit: 'faults', fault: 'hurt', value: 0 },
    { title: 'ignored', unit: 'faults', fault: 'settings-ignored', value: 1 },
    { title: 'a hook that fails', unit: 'faults', value: 5e9 },
    { title: 'compaction', unit: 'usd', value: 30 },
    { title: 'a small tool', unit: 'tokens', value: 200, savedUsd: 4 },
    { title: 'a pin', unit: 'usd', value: 3 },
    { title: 'a large tool', unit: 'tokens', value: 9000, savedUsd: 2 },
    { title: 'an unpriced tool', unit: 'tokens', value: 50_000, savedUsd: null },
    { title: 'a slow hook', unit: 'ms', value: 1e7 },
    { title: 'a habit', unit: 'times', value: 1e8 },
  ];
  expect(inOrder.toReversed().sort(compareFindings)).toEqual(inOrder);
  expect(topFindings(inOrder).at(-1).title).toBe('an unpriced tool');
});

test('the headline is the spend and the plan’s share, with the startup under it and savings by share', () => {
  const home = new Home();
  const { spend, plan, findings } = home.audit('--demo');
  const lines = home.ok('--demo').split('\n');
  expect(lines[2]).toBe(
    `$${spend.usd.toFixed(2)} at list price. The plan takes about ${Math.round((plan.savedUsd / spend.usd) * 100)}% off (modelled).`,
  );
  expect(lines[3]).toMatch(/^A session in \w+ starts at/);
  const shares = findings.flatMap(({ share }) => share ?? []);
  expect(shares.length).toBeGreaterThan(8);
  expect(shares).toEqual(shares.toSorted((a, b) => b - a));
});

test('an unpriced model gives no figure, and no all-clear', () => {
  const work = (session) => session.call('Bash').call('Read');
  const home = new Home().days(25, { tools: TOOLS }, work, { model: 'house-model' });
  expect(home.audit().verdict).toMatch(/^The spend is unknown.*can be shown to be safe to switch off\.$/);
  expect(home.days(1, { tools: TOOLS }, work, { from: 30 }).audit().verdict).toMatch(/^At least \$/);
});

test('a change that hurt comes before every other fault, with the command that takes it back', () => {
  const home = new Home().write({ '.claude/agents/builder.md': agentFile('builder') });
  const delegating = (work) => (session) =>
    session.delegate({ subagent_type: 'builder' }, MODELS.sonnet, (run) =>
      work(run.startup({ tools: { ...TOOLS, WebFetch: 3000 } })),
    );
  home.days(
    16,
    { tools: TOOLS },
    delegating((run) => run.call('Read')),
  );
  home.ok('apply', 'limit-tools:builder', '--yes');
  const missing = { isError: true, result: '<tool_use_error>Error: No such tool available: WebFetch</tool_use_error>' };
  home
    .days(
      1,
      { tools: TOOLS },
      delegating((run) => run.call('WebFetch', {}, missing)),
      { startedAt: Date.now() + 60_000 },
    )
    .write({ 'code/api/.claude/settings.json': '{,}' });
  const { findings } = home.audit('--out', 'report.html');
  expect(findings.slice(0, 2)).toMatchObject([
    { fault: 'hurt', command: 'undo limit-tools:builder', evidence: expect.stringContaining('WebFetch') },
    { fault: 'settings-ignored' },
  ]);
  expect(home.ok()).toContain('  cc-tool-audit undo limit-tools:builder\n');
  expect(home.read('report.html')).toContain('>cc-tool-audit undo limit-tools:builder</pre>');
});
