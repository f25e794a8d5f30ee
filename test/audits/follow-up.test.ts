import { expect, test } from 'vitest';
import { agentFile, Home, MODELS, TOOLS } from '../support/home.ts';

const LOADED = { tools: { ...TOOLS, Workflow: 5000, ListAgents: 2000 } };
const verdictsOf = ({ followUp }) => Object.fromEntries(followUp.map(({ id, verdict }) => [id, verdict]));
const later = (minutes = 1) => ({ startedAt: Date.now() + minutes * 60_000 });

test('an applied action is too early, has worked or had no effect, going by later sessions like the earlier ones', () => {
  const home = new Home().days(20, LOADED);
  home.ok('apply', '--yes');
  home
    .days(1, { tools: TOOLS }, undefined, { ...later(), model: MODELS.sonnet })
    .days(1, { tools: TOOLS }, undefined, { ...later(), project: 'other' });
  expect(verdictsOf(home.audit())).toEqual({ 'deny-tool:Workflow': 'too early', 'deny-tool:ListAgents': 'too early' });

  const result = home
    .days(
      1,
      { tools: { ...TOOLS, ListAgents: 2000 } },
      (session) => session.call('Workflow', {}, { isError: true }),
      later(2),
    )
    .audit();
  expect(verdictsOf(result)).toEqual({ 'deny-tool:Workflow': 'worked', 'deny-tool:ListAgents': 'no effect' });
  expect(result.followUp[0].afterTokens).toBeLessThan(result.followUp[0].beforeTokens);
  expect(result.findings.map(({ title }) => title)).toEqual([
    'Something tried to use Workflow',
    'An applied change had no effect',
  ]);
  expect(home.ok().split('\n')[2]).toBe('Of 2 applied actions, 1 worked and 1 had no effect.');
});

test.each([
  [MODELS.sonnet, 'worked'],
  [MODELS.opus, 'no effect'],
])('a pin whose agent then runs on %s has %s', (model, verdict) => {
  const spawn = (served) => (session) =>
    session.delegate({ subagent_type: 'loose' }, served, (run) => run.call('Edit'));
  const home = new Home()
    .write({ '.claude/agents/loose.md': agentFile('loose') })
    .days(5, {}, spawn(MODELS.opus), later(-60));
  home.ok('apply', '--yes', 'pin-model:loose');
  expect(verdictsOf(home.days(1, {}, spawn(model), later()).audit())).toEqual({ 'pin-model:loose': verdict });
});

test('what a client update added is named', () => {
  const home = new Home()
    .days(1, LOADED)
    .days(1, { tools: { ...LOADED.tools, Bash: 4500, Novel: 900 } }, undefined, { from: 1, version: '2.1.400' });
  expect(home.audit().clientUpdate).toMatchObject({
    fromVersion: '2.1.358',
    version: '2.1.400',
    added: [
      { name: 'Novel', isNew: true, addedChars: 900 },
      { name: 'Bash', addedChars: 500 },
    ],
  });
});
