import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentFile, Home } from '../support/home.ts';

// With a client it is tested in test/client.
function homeWithoutClient(files = {}) {
  const home = new Home().write({ 'code/api/CLAUDE.md': 'Be brief.', ...files });
  home.env.PATH = home.path('bin');
  return home;
}
const check = (home, ...args) => home.run('check', '--project', 'code/api', ...args);

test('with no history, config folder or client it passes, says what it left out, and writes nothing', () => {
  const home = homeWithoutClient();
  rmSync(home.path('.claude'), { recursive: true });
  const before = home.snapshot();
  expect(check(home)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^No problem was found.*was not measured. There is no claude on your PATH/s),
    stderr: '',
  });
  expect(JSON.parse(check(home, '--json').stdout)).toMatchObject({ startupTokens: null, problems: [] });
  expect([home.snapshot(), existsSync(home.db)]).toEqual([before, false]);
});

test('an ignored file, a setting that backfires and keys that do nothing each fail it, with their file', () => {
  const home = homeWithoutClient({
    'code/api/.claude/settings.json': '{\n  "env": { "TOKEN": "swordfish" },\n}',
    '.claude/settings.json': { permissions: { deny: ['ToolSearch'] } },
    'code/api/.claude/agents/scout.md': agentFile('scout', 'allowed-tools: Read\n'),
    'code/api/.claude/skills/ship/SKILL.md': '---\ndescription: Ships.\ntools: Bash\n---\n',
    'code/api/.claude/rules/ts.md': '---\nglobs: "*.ts"\n---\nOnly for TypeScript.',
    'code/other/.claude/settings.json': '{ broken',
  });
  const [text, json] = [check(home), check(home, '--json')];
  const { startupTokens, problems } = JSON.parse(json.stdout);
  expect([text.status, json.status, startupTokens]).toEqual([1, 1, null]);
  expect(Object.fromEntries(problems.map(({ file, message }) => [file, message]))).toEqual({
    [home.path('code/api/.claude/settings.json')]: expect.stringMatching(/ignores the whole file.*trailing comma/),
    [home.path('.claude/settings.json')]: expect.stringContaining('ToolSearch: Backfires'),
    [home.path('code/api/.claude/agents/scout.md')]: expect.stringContaining('the key is tools'),
    [home.path('code/api/.claude/skills/ship/SKILL.md')]: expect.stringContaining('the key is allowed-tools'),
    [home.path('code/api/.claude/rules/ts.md')]: expect.stringContaining('the key is paths'),
  });
  expect(text.stdout).toMatch(/^5 problems:\n.*scout\.md:3: allowed-tools: Does nothing/s);
  expect(text.stdout + json.stdout).not.toContain('swordfish');
});

test('what may be deliberate is told, and fails no build', () => {
  const home = homeWithoutClient({ '.claude/settings.json': { env: { ENABLE_TOOL_SEARCH: 'false' } } });
  const { status, stdout } = check(home, '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { problems: [], notes: [{ file: home.path('.claude/settings.json') }] },
  ]);
});

test('a file’s name cannot drive the terminal', () => {
  const home = homeWithoutClient({ 'code/api/.claude/rules/\x1b[2J.md': '---\nglobs: "*.ts"\n---\n' });
  const { status, stdout } = check(home);
  expect([status, stdout.includes('\x1b')]).toEqual([1, false]);
});

test.each([
  [['--budget', '30000'], 1, '--budget needs the first request to be measured'],
  [['--budget', '30000', '--json'], 1, '--budget needs the first request to be measured'],
  [['--claude', './absent'], 1, 'Could not find ./absent'],
  [['--budget', '30k'], 2, 'whole number'],
  [['--project', 'nope'], 2, 'is not a folder'],
  [['--demo'], 2, '--demo'],
])('%j ends with %d and says "%s"', (args, status, hint) => {
  expect(check(homeWithoutClient(), ...args)).toMatchObject({ status, stderr: expect.stringContaining(hint) });
});
