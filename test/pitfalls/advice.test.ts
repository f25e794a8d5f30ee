import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { agentFile, Home, holdsOf, idsOf, MODELS, named, pluginFiles, skillFile, TOOLS } from '../support/home.ts';

const command = (name) =>
  `<command-message>${name.replace('/', '')}</command-message>\n<command-name>${name}</command-name>`;
const skillFiles = (...names) =>
  Object.fromEntries(names.map((name) => [`.claude/skills/${name}/SKILL.md`, skillFile()]));

test('a skill that is only typed or only preloaded, and a tool used once in a subagent, are used', () => {
  const home = new Home().write({
    ...skillFiles('typed', 'preloaded', 'unrecorded', 'idle'),
    '.claude/agents/helper.md': agentFile('helper', 'skills: unrecorded\n'),
  });
  home.days(
    20,
    { tools: { ...TOOLS, Rare: 900 }, skills: { typed: 90, preloaded: 90, unrecorded: 90, idle: 90 } },
    (session, day) => {
      if (day === 3)
        return session
          .prompt(command('/typed'))
          .delegate({ subagent_type: 'helper' }, MODELS.haiku, (run) => run.prompt(command('preloaded')).call('Rare'));
    },
  );
  const result = home.audit();
  expect(idsOf(result)).toEqual(['trim-skill:idle']);
  expect([named(result.skills, 'typed').typed, named(result.skills, 'preloaded').preloaded]).toEqual([1, 1]);
});

test('built-in commands are not skills', () => {
  const home = new Home().days(1, {}, (session) =>
    session.prompt('<command-name>/unheard-of</command-name>').prompt(command('/clear')),
  );
  expect(home.audit().skills).toEqual([]);
});

test("a server is used when its calls go by a plugin's name, or by a name with characters replaced", () => {
  const home = new Home().write({
    '.claude.json': { mcpServers: { playwright: {}, 'my.tracker': {}, idle__one: {} } },
  });
  const loaded = { tools: TOOLS, deferred: ['mcp__playwright__click', 'mcp__my_tracker__get', 'mcp__idle__one__get'] };
  home.days(20, loaded, (session) => session.call('mcp__plugin_ecc_playwright__click').call('mcp__my_tracker__get'));
  expect(idsOf(home.audit())).toEqual(['disable-server:idle__one']);
});

test('a plugin with hooks, a language server, a theme or an output style is never disabled', () => {
  const home = new Home();
  const skill = { 'skills/s/SKILL.md': skillFile() };
  const plugins = {
    plain: skill,
    hooked: { ...skill, 'hooks/hooks.json': {} },
    lsp: { ...skill, '.lsp.json': {} },
    themed: { ...skill, 'themes/a.json': {} },
    styled: { ...skill, 'output-styles/a.md': '' },
  };
  home
    .write(pluginFiles(home, plugins))
    .days(20, { tools: TOOLS, skills: Object.fromEntries(Object.keys(plugins).map((name) => [`${name}:s`, 80])) });
  const result = home.audit();
  expect(idsOf(result)).toEqual(['disable-plugin:plain@market']);
  expect(holdsOf(result)).toMatchObject({ 'hooked@market': 'works-unseen', 'styled@market': 'works-unseen' });
});

test('advice on a claude.ai connector points to /mcp', () => {
  const home = new Home().days(20, {
    tools: TOOLS,
    deferred: ['mcp__claude_ai_Mail__send'],
    servers: { 'claude.ai Mail': 300 },
  });
  expect(home.audit()).toMatchObject({ actions: [], findings: [{ advice: expect.stringContaining('/mcp') }] });
  expect(JSON.parse(home.ok('query', 'held')).rows).toContainEqual(
    expect.objectContaining({ name: 'claude.ai Mail', why: expect.stringContaining('/mcp') }),
  );
});

test("only a skill's listing is startup cost", () => {
  const home = new Home()
    .write({ '.claude/skills/big/SKILL.md': skillFile('Short.', 'x'.repeat(1e5)) })
    .days(20, { tools: TOOLS, skills: { big: 13 } });
  expect(home.audit().actions).toMatchObject([{ savedChars: 8 }]);
});

test('a skill installed yesterday gets no advice, and the reason', () => {
  const home = new Home().write(skillFiles('old', 'fresh')).days(30, { tools: TOOLS, skills: { old: 90 } });
  const result = home.days(1, { tools: TOOLS, skills: { old: 90, fresh: 90 } }, undefined, { from: 30 }).audit();
  expect([idsOf(result), holdsOf(result).fresh]).toEqual([['trim-skill:old'], 'too-early']);
});

test('three days of history get no advice, however many sessions', () => {
  const home = new Home();
  for (let round = 0; round < 10; round += 1) home.days(3, { tools: { ...TOOLS, Workflow: 5000 } });
  expect(home.audit()).toMatchObject({ actions: [], verdict: expect.stringContaining('too early') });
});

test.each([
  ['a broken link', (home) => symlinkSync(home.path('unmounted'), home.path('.claude/projects/more'))],
  ['a file of garbage', (home) => home.write({ '.claude/projects/p/s.jsonl': 'garbage\n'.repeat(50) })],
  ['usage counters that do not parse', (home) => home.write({ '.claude.json': '{"skillUsage":' })],
])('%s withholds removal advice, with the reason', (_, spoil) => {
  const home = new Home().days(20, { tools: { ...TOOLS, Workflow: 5000 } });
  spoil(home);
  const result = home.audit();
  expect([result.actions, holdsOf(result).Workflow]).toEqual([[], 'incomplete-scan']);
});

test('no secret reaches the database, its side files, the report or any output', () => {
  const hook = 'KEY=SECRET-1 lint --token SECRET-2';
  const home = new Home().write({
    '.claude.json': { mcpServers: { idle: { env: { KEY: 'SECRET-3' }, url: 'https://SECRET-4@example.com' } } },
    '.claude/settings.json': JSON.stringify({
      env: { KEY: 'SECRET-5' },
      permissions: { deny: ['Bash(curl SECRET-6)'] },
      hooks: { Stop: [{ hooks: [{ command: hook }] }] },
    }),
    'code/api/.claude/settings.json': '{"env": {"KEY": SECRET-7}}',
  });
  home.days(20, { tools: { ...TOOLS, Workflow: 5000 }, servers: { idle: 200 } }, (session) =>
    session
      .prompt('SECRET-8')
      .call('Bash', { command: 'KEY=SECRET-9 curl SECRET-10' }, { result: 'SECRET-11', isError: true })
      .call('Skill', { skill: 'one', args: 'SECRET-12' })
      .hook('Stop', hook, 5, { stdout: 'SECRET-13' })
      .reply([{ type: 'tool_use', id: session.newId(), name: 'Write', input: { content: 'SECRET-14' } }]),
  );
  const outputs = [[], ['--json'], ['query', 'hooks', '--detailed'], ['apply', '--yes'], ['undo']].map((args) =>
    home.ok(...args),
  );
  expect(outputs[3]).toContain('Applied 2 actions');
  home.ok('apply', '--yes');
  const folder = path.dirname(home.db);
  const files = readdirSync(folder).map((name) => readFileSync(path.join(folder, name), 'latin1'));
  expect(files).toHaveLength(2);
  for (const text of [...outputs, ...files]) expect(text.match(/SECRET-\d+/)).toBeNull();
});
