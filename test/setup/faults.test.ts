import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { faultsInFile } from '../../src/setup/faults/in-file.ts';
import { CHECKED_KEYS } from '../../src/setup/settings-schema.ts';
import { parseSettings } from '../../src/setup/settings-syntax.ts';
import { agentFile, Home, idsOf, TOOLS } from '../support/home.ts';

const USER = '.claude/settings.json';
const auditOf = (files, setting) => new Home().write(files).days(1, { tools: TOOLS }, undefined, setting).audit();
const reasonsOf = ({ weakSettings }) => weakSettings.map(({ reason, intended }) => (intended ? `(${reason})` : reason));

// A reason in brackets may be an intended choice.
test.each([
  [{ ENABLE_TOOL_SEARCH: 'auto:5' }, ['tool-search-auto'], ['fix-setting:ENABLE_TOOL_SEARCH']],
  [{ ENABLE_TOOL_SEARCH: 'auto:0' }, [], []],
  [{ ENABLE_TOOL_SEARCH: 'auto', ANTHROPIC_BASE_URL: 'https://CANARY.example' }, ['(tool-search-auto)'], []],
  [{ ENABLE_TOOL_SEARCH: 'auto', CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1' }, ['(betas-off)'], []],
  [{ ANTHROPIC_BASE_URL: 'https://CANARY.example' }, ['(gateway-without-search)'], []],
  [{ CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT: 0 }, ['(long-prompt)'], []],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' }, ['compacts-later'], []],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '30' }, [], []],
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50', CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' }, [], []],
])('the variables %j are told as %j and mended by %j', (env, reasons, ids) => {
  const result = auditOf({ [USER]: { env } });
  expect([reasonsOf(result), idsOf(result)]).toEqual([reasons, ids]);
  expect(JSON.stringify(result)).not.toContain('CANARY');
});

test('a percentage does not backfire on a client without a default window', () => {
  expect(
    reasonsOf(auditOf({ [USER]: { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' } } }, { version: '2.1.330' })),
  ).toEqual([]);
});

test('entries that the client skips are told by their line, and never quoted', () => {
  const text = [
    '{"autoCompactWindow": 50000,',
    '"mcpServers": {"CANARY": {}},',
    '"permissions": {"deny": ["Read",',
    '"Bash(curl CANARY",',
    '"bash(curl CANARY)"]},',
    '"hooks": {"Stop": [{"command": "CANARY"}], "NewEvent": [],',
    '"sessionStart": []},',
    '"deniedMcpServers": ["CANARY"]}',
  ].join('\n');
  const result = auditOf({ [USER]: text });
  expect(result.weakSettings.map(({ line, reason }) => `${line} ${reason}`)).toEqual([
    '1 invalid-value',
    '2 misplaced-key',
    '4 malformed-entry',
    '5 wrong-case',
    '6 malformed-entry',
    '7 wrong-case',
    '8 malformed-entry',
  ]);
  expect(result.actions).toEqual([]);
  expect(JSON.stringify(result)).not.toContain('CANARY');
});

test('keys that do nothing in agents, skills and rules are told, and mended only where that is safe', () => {
  const result = auditOf({
    '.claude/agents/a.md': agentFile('a', 'allowed-tools: Read, Bash(git diff *)\n'),
    '.claude/agents/both.md': agentFile('both', 'allowed-tools: Read\ntools: Read\n'),
    '.claude/agents/foreign.md': agentFile('foreign', 'allowedTools: [view, search]\n'),
    '.claude/agents/late.md': `\n${agentFile('late')}`,
    'code/api/.mcp.json': '{"mcpServers": {},\n}',
    '.claude/agents/lower.md': agentFile('lower', 'tools: read, Bash\n'),
    '.claude/agents/mute.md': '---\nname: mute\n---\n',
    '.claude/agents/README.md': 'Notes.',
    '.claude/skills/s/SKILL.md': '---\ntools: Bash\n---\n',
    'code/api/.claude/rules/always.md': '---\nglobs: "*.ts"\nalwaysApply: true\n---\n',
    'code/api/.claude/rules/deep/ts.md': '---\r\nglobs: *.ts\r\n---\r\n',
  });
  expect(result.weakSettings.map(({ file, line, reason }) => `${file.split('/').at(-1)}:${line} ${reason}`)).toEqual([
    '.mcp.json:1 servers-ignored',
    'a.md:3 misplaced-key',
    'foreign.md:3 misplaced-key',
    'late.md:1 late-frontmatter',
    'lower.md:3 wrong-case',
    'mute.md:2 agent-skipped',
    'SKILL.md:2 misplaced-key',
    'ts.md:2 misplaced-key',
  ]);
  expect(idsOf(result)).toEqual(['fix-setting:a.allowed-tools', 'fix-setting:ts.globs/api']);
});

test('instructions are repeated by a copy, and not by an import or a shared heading', () => {
  const rules = `# Rules\n\n${'Run the tests before you commit. '.repeat(10)}\n`;
  const { weakSettings } = auditOf({
    '.claude/CLAUDE.md': rules,
    'code/CLAUDE.md': '# Rules\n\nUse tabs.\n\n@~/.claude/CLAUDE.md',
    'code/api/CLAUDE.md': rules.replaceAll('\n', '\r\n'),
    'code/api/CLAUDE.local.md': '@~/.claude/CLAUDE.md',
  });
  expect(weakSettings).toMatchObject([
    { file: expect.stringMatching(/api\/CLAUDE.md$/), reason: 'repeated-instructions', intended: false },
  ]);
});

test('whatever a settings file holds, its faults quote none of its values', async () => {
  const secret = fc.constantFrom('CANARY', 'Bash(CANARY', ['CANARY('], { CANARY: 1 }, [
    { hooks: [{ type: 'CANARY' }] },
  ]);
  const keys = fc.constantFrom(...CHECKED_KEYS.keys(), 'hooks.Stop', 'deniedMcpServers', 'effortLevel', 'deny');
  await fc.assert(
    fc.property(keys, fc.oneof(secret, fc.jsonValue()), (key, value) => {
      const text = JSON.stringify(key.split('.').reduceRight((inner, step) => ({ [step]: inner }), value));
      const file = { path: 'settings.json', level: 'user', text, ...parseSettings(text) };
      // A plugin's or a skill's name is no secret.
      const told = faultsInFile(file, null).map(({ name, ...fault }) => fault);
      expect(JSON.stringify(told)).not.toContain('CANARY');
      expect(told.some(({ reason }) => reason === 'file-ignored')).toBe(file.problem !== null);
    }),
    { seed: 1, numRuns: 500 },
  );
});
