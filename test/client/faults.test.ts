import { expect, test } from 'vitest';
import { agentFile } from '../support/home.ts';
import { RealHome } from './real-home.ts';

const mendsOf = (home) => home.audit().actions.filter(({ kind }) => kind === 'fix-setting');

test.each([{ env: { ENABLE_TOOL_SEARCH: 'auto' } }, { permissions: { deny: ['ToolSearch'] } }])(
  'mending %j saves what was predicted',
  async (settings) => {
    const home = new RealHome().write({ '.claude/settings.json': settings, '.claude.json': {} });
    const before = await home.talk('api');
    const [{ id, savedChars }] = mendsOf(home);
    const [verified] = (await home.verify(id)).actions;
    home.ok('apply', id, '--yes');
    const after = await home.talk('api');
    expect(after.tools).toContain('ToolSearch');
    expect(Math.abs((before.chars - after.chars) / savedChars - 1)).toBeLessThan(0.05);
    // A deny rule cannot be lifted from the command line.
    expect(verified.measuredChars).toBe(settings.env ? before.chars - after.chars : null);
    expect(home.audit().followUp).toMatchObject([{ id, verdict: 'worked' }]);
  },
);

test('a mended file, rule, agent and override all take effect', async () => {
  const home = new RealHome().write({
    '.claude/settings.json': { skillOverrides: { 'workflow-authoring': 'off' } },
    '.claude/agents/scout.md': agentFile('scout', 'allowed-tools: Read\n'),
    'code/api/.claude/settings.json': { verbose: 'true', permissions: { deny: ['ReportFindings'] } },
    'code/api/.claude/rules/ts.md': '---\nglobs: "*.ts"\n---\nOnly for TypeScript.',
  });
  const signsIn = ({ text, tools }) => [
    text.includes('- workflow-authoring'),
    text.includes('Does scout work. (Tools: Read)'),
    !tools.includes('ReportFindings'),
    !text.includes('Only for TypeScript.'),
  ];
  expect(signsIn(await home.talk('api'))).toEqual([false, false, false, false]);
  const { actions } = await home.verify('fix-setting');
  expect(
    Object.fromEntries(actions.map(({ target, measuredChars }) => [target, measuredChars && measuredChars > 10_000])),
  ).toEqual({
    'workflow-authoring': true,
    'scout.allowed-tools': true,
    'ts.globs': null,
    verbose: null,
  });
  home.ok('apply', 'fix-setting', '--yes');
  expect(signsIn(await home.talk('api'))).toEqual([true, true, true, true]);
  expect(mendsOf(home)).toEqual([]);
});
