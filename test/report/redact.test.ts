import path from 'node:path';
import { expect, test } from 'vitest';
import { TABLES } from '../../src/audits/result.ts';
import { agentFile, Home, MODELS, pluginFiles, skillFile, TOOLS } from '../support/home.ts';

/** Every name that a user can choose bears one mark, and each takes part in a finding or a table. */
function markedHome() {
  const home = new Home();
  const plugins = pluginFiles(home, { 'secret-plugin': { 'skills/secret-part/SKILL.md': skillFile() } });
  const paragraph = 'A secret rule that two files of instructions both hold. '.repeat(400);
  home.write({
    ...plugins,
    '.claude/settings.json': {
      ...plugins['.claude/settings.json'],
      permissions: { deny: ['Skill(secret-denied)', 'mcp__secret-ruled'] },
      skillOverrides: { 'secret-plugin:secret-part': 'off' },
      hooks: { PreToolUse: [{ matcher: 'mcp__secret.*', hooks: [{ type: 'command', command: './secret.sh' }] }] },
    },
    '.claude.json': { mcpServers: { 'secret-idle': { command: 'secret' } } },
    '.claude/CLAUDE.md': paragraph,
    '.claude/agents/secret-a.md': agentFile('secret-agent'),
    '.claude/agents/secret-b.md': agentFile('secret-misspelt', 'allowed-tools: Read, mcp__secret__ask\n'),
    '.claude/rules/secret-rule.md': '---\nglobs: secret/**\n---\nBody.\n',
    '.claude/skills/secret-skill/SKILL.md': skillFile('A secret job.'),
    'code/secret-api/CLAUDE.md': paragraph,
    'code/secret-shop/.claude/settings.json': { skillOverrides: { 'secret-skill': 'secret-value' } },
    'code/secret-site/.claude/settings.json': '{ "secret": 1, }',
  });
  const loaded = (memoryChars) => ({
    tools: { ...TOOLS, Agent: 5000, 'mcp__secret-idle__secret': 3000, mcp__secret__ask: 900 },
    skills: { 'secret-skill': 300, 'secret-plugin:secret-part': 300 },
    agents: { 'secret-agent': 200, 'secret-misspelt': 200 },
    servers: { 'secret-idle': 400 },
    instructions: {
      [home.path('.claude/CLAUDE.md')]: paragraph.length,
      [home.path('code/secret-api/CLAUDE.md')]: paragraph.length,
      [home.path('secret-notes.md')]: memoryChars,
    },
  });
  const work = (session) => {
    session
      .call('Bash', { command: 'secret-program secret' }, { result: 'secret '.repeat(4000) })
      .call('mcp__secret__ask', {}, { result: 'secret', isError: true })
      .call('SecretTool')
      .hook('PreToolUse:mcp__secret__ask', './secret.sh', 5, { type: 'hook_non_blocking_error', exitCode: 1 });
    const runs = [MODELS.opus, 'secret-model'].map((model) =>
      session.delegate({ subagent_type: 'secret-agent' }, model, (run) => run.startup(loaded(500)).call('Edit')),
    );
    session.refuse();
    return runs;
  };
  home.days(11, loaded(500), work, { project: 'secret-api' });
  home.days(11, loaded(9000), work, { project: 'secret-api', from: 11 });
  for (const project of ['secret-shop', 'secret-site']) home.days(1, loaded(9000), work, { project, from: 21 });
  return home.write({ '.claude/projects/secret-folder/secret.jsonl': '{"secret\n{}\n' });
}

test('--redact covers the page, the summary, the JSON and every table, also under a filter and after an apply', () => {
  const home = markedHome();
  const leaks = (text) => text.match(new RegExp(`.{0,40}(?:secret|${path.basename(home.dir)}).{0,40}`, 'gi'));
  const outputs = (...args) => [
    home.ok(...args, '--out', 'report.html').replace(/^Report.*/m, ''),
    home.read('report.html'),
    home.ok(...args, '--json'),
  ];
  const open = home.audit();
  expect(open.findings.map(({ section }) => section)).toEqual(
    expect.arrayContaining(['advice', 'settings', 'hooks', 'startup-growth', 'repeated-text', 'windows']),
  );
  expect(outputs().map(leaks)).not.toContain(null);
  expect(outputs('--redact').map(leaks)).toEqual([null, null, null]);
  expect(home.audit('--redact').findings).toHaveLength(open.findings.length);

  home.ok('apply', '--yes', 'trim-skill', 'pin-model');
  expect(outputs('--redact', '--project', 'secret-api').map(leaks)).toEqual([null, null, null]);
  // A table's rows come from the JSON's data, and some put it into words.
  const redacted = home.audit('--redact');
  for (const [name, { rows }] of TABLES) expect([name, leaks(JSON.stringify(rows(redacted)))]).toEqual([name, null]);
});
