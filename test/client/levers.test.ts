import { expect, test } from 'vitest';
import { measure } from '../../src/probe/measure.ts';
import { RealHome, spawnOf } from './real-home.ts';

const secondRequest = ({ subagents }) => measure(subagents.job[1]);
const resultsIn = ({ subagents }) =>
  subagents.job
    .at(-1)
    .messages.flatMap(({ content }) => content)
    .filter(({ type }) => type === 'tool_result');
const offBy = (predicted, measured) => Math.abs(predicted / measured - 1);

test.each([
  ['foreground', false],
  ['background', true],
])('limit-tools halves the requests of a %s subagent, which still does its work', async (_, run_in_background) => {
  const home = new RealHome();
  const file_path = home.path('code/api/note.txt');
  const job = [spawnOf('job', 'loose', { run_in_background })];
  home.work = [
    ['Bash', { command: 'rm -f note.txt' }],
    ['Write', { file_path, content: 'old' }],
    ['Edit', { file_path, old_string: 'old', new_string: 'new' }],
  ];
  const before = secondRequest(await home.talk('api', job));
  home.stretch(16);

  const files = home.ownFiles();
  const [{ predictedChars, measuredChars }] = (await home.verify('limit-tools:loose')).actions;
  expect(home.ownFiles()).toEqual(files);

  home.ok('apply', '--yes', 'limit-tools:loose');
  const session = await home.talk('api', job);
  const after = secondRequest(session);
  expect(after.tools).toEqual(['Bash', 'Edit', 'Read', 'Write']);
  expect(after.chars).toBeLessThan(before.chars / 2);
  expect(measuredChars).toBe(before.chars - after.chars);
  expect(offBy(predictedChars, measuredChars)).toBeLessThan(0.05);
  expect(resultsIn(session).map(({ is_error }) => Boolean(is_error))).toEqual([false, false, false]);
  expect(home.audit().followUp).toMatchObject([{ verdict: 'worked' }]);

  home.work = [['Skill', { skill: 'used' }]];
  await home.talk('api', job);
  expect(home.audit().followUp).toMatchObject([{ verdict: 'hurt' }]);
});

test('limit-depth, while it still waits for history, is measured and applied by its id', async () => {
  const home = new RealHome();
  const job = [spawnOf('job', 'general-purpose')];
  const before = secondRequest(await home.talk('api', job));
  const { stdout, stderr } = await home.withClient('verify', 'limit-depth:subagents', '--json');
  const [{ predictedChars, measuredChars }] = JSON.parse(stdout).actions;
  expect(stderr).toContain('Little is known about limit-depth:subagents');

  home.ok('apply', '--yes', 'limit-depth:subagents');
  const session = await home.talk('api', job);
  const after = secondRequest(session);
  expect([before, after, session].map(({ tools }) => tools.includes('Agent'))).toEqual([true, false, true]);
  expect(measuredChars).toBe(before.chars - after.chars);
  expect(offBy(predictedChars, measuredChars)).toBeLessThan(0.05);
  expect(home.audit().followUp).toMatchObject([{ verdict: 'worked' }]);
});

test('compact-window compacts where it says', async () => {
  const home = new RealHome();
  const idle = [['NoSuchTool', {}]];
  Object.assign(home, { rounds: 30, contextTokens: (step) => (step === 0 ? 20_000 : 350_000) });
  await home.talk('api', idle);
  const { stdout } = await home.withClient('verify', 'compact-window');
  expect(stdout).toContain(
    'With the change the client compacts at 167,000 tokens; 167,000 was predicted. Now it has not compacted by 177,000 tokens.',
  );

  home.ok('apply', '--yes', 'compact-window');
  Object.assign(home, { rounds: 6, contextTokens: (step) => [20_000, 100_000, 150_000, 170_000][step] ?? 30_000 });
  await home.talk('api', idle);
  expect(home.audit().followUp).toMatchObject([{ id: 'compact-window:200000', verdict: 'worked' }]);
});
