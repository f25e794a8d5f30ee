import { beforeAll, describe, expect, test } from 'vitest';
import { startStub } from '../../src/probe/stub.ts';
import { CHECKED_KEYS } from '../../src/setup/settings-schema.ts';
import { RealHome, spawnOf } from './real-home.ts';

const SPAWNS = [
  spawnOf('loose', 'loose'),
  spawnOf('general', 'general-purpose'),
  spawnOf('cheap', 'cheap'),
  spawnOf('explicit', 'loose', { model: 'opus' }),
];
const skill = (name) => ['Skill', { skill: name }];
const familiesOf = ({ subagents }) =>
  Object.fromEntries(Object.entries(subagents).map(([task, [{ model }]]) => [task, model.split('-')[1]]));

async function recordedHome(...args) {
  const home = new RealHome();
  await home.talk('api', [skill('used'), ...SPAWNS], ...args);
  await home.talk('billing', [skill('used'), skill('local:bill')], ...args);
  home.stretch(16);
  return home;
}

describe('on a history that the real client wrote', () => {
  let home;
  let plan;
  beforeAll(async () => {
    home = await recordedHome();
    plan = home.audit();
  });

  test('the plan has the actions on startup and subagents, and spares what is in use', () => {
    const ids = plan.actions.map(({ id }) => id);
    expect(ids).toEqual(
      expect.arrayContaining([
        'deny-tool:Workflow',
        'deny-tool:ListAgents',
        'disable-server:idle.one',
        'trim-skill:unused',
        'trim-skill:simplify',
        'deny-agent:idle',
        'disable-plugin:spare@market',
        'disable-plugin:local@market/api',
        'pin-model:loose',
        'default-model:subagents',
        'limit-tools:loose',
        'limit-depth:subagents',
      ]),
    );
    expect(ids.join(' ')).not.toMatch(/:used|model:cheap|billing|ToolSearch/);
  });

  test("verify agrees on each action, leaves no trace, and never reaches the user's own endpoints", async () => {
    let escaped = 0;
    const elsewhere = await startStub(() => ++escaped && []);
    const settings = home.read('.claude/settings.json');
    const state = home.read('.claude.json');
    const provider = {
      CLAUDE_CODE_USE_ANTHROPIC_AWS: '1',
      ANTHROPIC_AWS_BASE_URL: elsewhere.url,
      ANTHROPIC_AWS_API_KEY: 'key',
      ANTHROPIC_AWS_WORKSPACE_ID: 'w',
      AWS_REGION: 'us-east-1',
    };
    home.write({
      '.claude/settings.json': {
        ...JSON.parse(settings),
        apiKeyHelper: 'echo >> ~/hook-ran',
        env: { ANTHROPIC_BASE_URL: elsewhere.url, CLAUDE_CODE_USE_BEDROCK: '1' },
      },
      '.claude.json': { ...JSON.parse(state), env: provider },
    });
    const before = home.ownFiles();
    const { actions, predictedChars, measuredChars } = await home.verify();
    expect([escaped, home.ownFiles()]).toEqual([0, before]);
    elsewhere.close();
    home.write({ '.claude/settings.json': settings, '.claude.json': state });
    expect(actions.map(({ id, measuredChars }) => [id, measuredChars])).toEqual(
      actions.map(({ id, predictedChars }) => [id, predictedChars]),
    );
    expect(Math.abs(predictedChars / measuredChars - 1)).toBeLessThan(0.005);
  });

  test('apply takes off what was predicted in each project, and undo puts it back', async () => {
    const sizes = async () => ({ api: await home.peek('api'), billing: await home.peek('billing') });
    const before = await sizes();
    const settings = home.read('.claude/settings.json');
    home.ok('apply', '--yes');
    const after = await sizes();
    for (const { project, savedChars } of plan.startup) {
      const name = project.split('/').at(-1);
      expect(Math.abs(savedChars / (before[name].chars - after[name].chars) - 1)).toBeLessThan(0.005);
    }
    expect([
      after.api.text.includes('Use for bills'),
      after.billing.text.includes('Use for bills'),
      after.api.text.includes('Use for tests'),
    ]).toEqual([false, true, true]);
    home.ok('undo');
    expect([home.read('.claude/settings.json'), (await home.peek('api')).chars]).toEqual([settings, before.api.chars]);
  });

  test('verify shows where a model action moves a subagent', async () => {
    const { actions } = await home.verify('pin-model:loose', 'default-model');
    const model = { before: expect.stringContaining('opus'), after: expect.stringContaining('sonnet') };
    expect(actions.map(({ subagent }) => subagent.model)).toEqual([model, model]);
  });

  test('model actions move the leaks, and pins and explicit choices hold', async () => {
    expect(familiesOf(await home.peek('api', SPAWNS))).toEqual({
      loose: 'opus',
      general: 'opus',
      cheap: 'haiku',
      explicit: 'opus',
    });
    home.ok('apply', '--yes', 'pin-model:loose');
    expect(familiesOf(await home.peek('api', SPAWNS))).toEqual({
      loose: 'sonnet',
      general: 'opus',
      cheap: 'haiku',
      explicit: 'opus',
    });
    home.ok('apply', '--yes', 'default-model:subagents');
    expect(familiesOf(await home.peek('api', SPAWNS))).toEqual({
      loose: 'sonnet',
      general: 'sonnet',
      cheap: 'haiku',
      explicit: 'opus',
    });
  });

  test('new sessions show that every action worked, and a skill listed by name still runs', async () => {
    home.ok('apply', '--yes');
    home.ok('apply', '--yes', 'limit-tools', 'limit-depth');
    await home.talk('api', [...SPAWNS, skill('unused')]);
    const { followUp, failures } = home.audit();
    expect(followUp.map(({ verdict }) => verdict)).toEqual(plan.actions.map(() => 'worked'));
    expect(failures).toEqual([]);
  });
});

test('the prediction holds while the skill listing is over its budget', async () => {
  const home = await recordedHome('--model', 'claude-opus-4-5');
  const crowd = Array.from({ length: 6 }, (_, index) => [
    `.claude/skills/more-${index}/SKILL.md`,
    `---\ndescription: ${'word '.repeat(40 + 9 * index)}end\n---\n`,
  ]);
  await home.write(Object.fromEntries(crowd)).talk('api', [], '--model', 'claude-opus-4-5');
  const { actions, predictedChars, measuredChars } = await home.verify();
  expect(home.audit().startup[0].listingBudget).toBe(8000);
  expect(Math.abs(predictedChars / measuredChars - 1)).toBeLessThan(0.005);
  // A built-in description that no session had room for is of unknown size.
  for (const action of actions)
    expect(Math.abs(action.predictedChars - action.measuredChars), action.id).toBeLessThan(100);
});

test.concurrent.each([...CHECKED_KEYS.keys()])(
  'an invalid %s voids a settings file, as the audit says',
  async (key) => {
    const settings = {
      disableWorkflows: true,
      ...key.split('.').reduceRight((value, step) => ({ [step]: value }), 1.5),
    };
    expect((await new RealHome().write({ '.claude/settings.json': settings }).peek('api')).tools).toContain('Workflow');
  },
);
