import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  agentFile,
  DAY,
  Home,
  holdsOf,
  idsOf,
  MODELS,
  named,
  pluginFiles,
  START,
  skillFile,
  TOOLS,
} from '../support/home.ts';

const WITH_WORKFLOW = { tools: { ...TOOLS, Workflow: 5000 }, deferred: ['CronCreate'] };

test.each([
  [19, []],
  [20, ['deny-tool:Workflow']],
])('%d sessions give %j', (sessions, ids) => {
  expect(idsOf(new Home().days(sessions, WITH_WORKFLOW).audit())).toEqual(ids);
});

test('every tool is in one state, and only a loaded one that is not protected is denied', () => {
  const home = new Home().write({ '.claude/settings.json': { permissions: { deny: ['WebSearch', 'Read(./.env)'] } } });
  const result = home.days(20, WITH_WORKFLOW, (session) => session.call('Bash', {}, { isError: true })).audit();
  const states = Object.fromEntries(result.tools.map(({ name, state }) => [name, state]));
  expect(states).toMatchObject({
    Bash: 'used',
    WebSearch: 'denied',
    Workflow: 'loaded-unused',
    Read: 'loaded-unused',
    CronCreate: 'deferred',
    Glob: 'not-offered',
  });
  expect(result.actions).toMatchObject([
    {
      target: 'Workflow',
      savedChars: 5000,
      evidence: 'loaded in 20 of 20 sessions, 0 calls, 1 Nov to 20 Nov',
      settings: { permissions: { deny: ['Workflow'] } },
    },
  ]);
  expect(holdsOf(result)).toEqual({ Read: 'protected', ToolSearch: 'protected' });
});

test('the newest session decides what is still loaded', () => {
  const result = new Home()
    .days(25, WITH_WORKFLOW)
    .days(1, { tools: TOOLS, deferred: ['Workflow'] }, undefined, { from: 25 })
    .audit();
  expect([named(result.tools, 'Workflow').state, result.actions]).toEqual(['deferred', []]);
});

test('a client that records no schemas goes by the table, and says so; an older one cannot tell', () => {
  const result = new Home().days(20, { deferred: ['CronCreate'] }, undefined, { version: '2.1.196' }).audit();
  expect(named(result.tools, 'Workflow')).toMatchObject({
    state: 'loaded-unused',
    schemaChars: 20823,
    source: 'table',
  });
  expect(result.actions[0].evidence).toContain('table');
  expect(named(new Home().days(1, {}, undefined, { version: '1.0.50' }).audit().tools, 'Workflow')).toMatchObject({
    state: 'unknown',
    schemaChars: null,
  });
});

test('when the newest sessions have no startup record that we know, advice is withheld', () => {
  const result = new Home().days(25, WITH_WORKFLOW).days(1, {}, undefined, { from: 25, version: '2.2.0' }).audit();
  expect([result.actions, result.coverage.drift, result.findings[0].title]).toEqual([
    [],
    'no-startup-records',
    'The transcript format has changed',
  ]);
});

test('use outside the filter protects, and use over 90 days before the newest session does not', () => {
  const home = new Home()
    .days(1, WITH_WORKFLOW, (session) => session.call('Workflow'), { project: 'other' })
    .days(20, WITH_WORKFLOW, undefined, { from: 60 });
  expect(home.audit('--since', '2026-12-01', '--project', 'api').actions).toEqual([]);
  expect(home.days(1, WITH_WORKFLOW, undefined, { from: 92 }).audit().actions).toMatchObject([
    { evidence: expect.stringContaining('last used 1 Nov 2026') },
  ]);
});

test("the client's own counters protect, unless they count nothing or are old", () => {
  const home = new Home();
  const counter = (usageCount, day) => ({ usageCount, lastUsedAt: START + day * DAY });
  home.write({
    ...pluginFiles(home, { counted: {}, zero: {} }),
    '.claude/skills/recent/SKILL.md': skillFile(),
    '.claude/skills/old/SKILL.md': skillFile(),
    '.claude.json': {
      skillUsage: { recent: counter(1, -30), old: counter(9, -100) },
      pluginUsage: { 'counted@market': counter(2, 5), 'zero@market': counter(0, 5) },
    },
  });
  const result = home
    .days(20, { tools: TOOLS, skills: { recent: 50, old: 50, 'counted:s': 50, 'zero:s': 50 } })
    .audit();
  expect(idsOf(result)).toEqual(['disable-plugin:zero@market', 'trim-skill:old']);
});

test('a tool that belongs to a feature in use is left alone', () => {
  const home = new Home().days(
    20,
    { tools: { ...TOOLS, CronCreate: 900, CronDelete: 400, ReportFindings: 2000 }, skills: { 'code-review': 90 } },
    (session) => session.call('CronCreate').call('Skill', { skill: 'code-review' }),
  );
  expect(home.audit().actions).toEqual([]);
});

test('the plan is predicted as a whole: a switch takes its skill along, and a plugin its parts', () => {
  const home = new Home();
  home.write({
    ...pluginFiles(home, { kit: { '.mcp.json': { mcpServers: { db: {} } } } }),
    '.claude/agents/idle.md': agentFile('idle'),
    '.claude/agents/Explore.md': agentFile('Explore'),
  });
  const loaded = {
    ...WITH_WORKFLOW,
    deferred: ['mcp__plugin_kit_db__get'],
    skills: { 'workflow-authoring': 250, 'kit:s': 100 },
    agents: { idle: 60, 'kit:a': 70, Explore: 80 },
    servers: { 'plugin:kit:db': 200 },
  };
  const result = home.days(20, loaded).audit();
  expect(result.actions.map(({ settings, savedChars }) => [settings, savedChars])).toEqual([
    [{ disableWorkflows: true }, 5251],
    [{ enabledPlugins: { 'kit@market': false } }, 24 + 101 + 71 + 202],
    [{ permissions: { deny: ['Agent(idle)'] } }, 61],
  ]);
  expect(result.startup[0].savedChars).toBe(5251 + 398 + 61);
});

test('while the listing is over its budget, room that is freed goes to other descriptions', () => {
  const names = Array.from({ length: 20 }, (_, index) => `s${10 + index}`);
  const listing = Object.fromEntries(names.map((name, index) => [name, index < 8 ? 907 : 0]));
  const historyUsing = (used) =>
    new Home()
      .write(Object.fromEntries(names.map((name) => [`.claude/skills/${name}/SKILL.md`, skillFile('x'.repeat(900))])))
      .days(20, { tools: TOOLS, skills: listing }, (session) => used.map((skill) => session.call('Skill', { skill })))
      .audit();
  const crowded = historyUsing(names.slice(2));
  expect([crowded.actions, holdsOf(crowded).s10]).toEqual([[], 'over-budget']);
  // Two used skills gain the descriptions that eight unused ones lose.
  expect(historyUsing(names.slice(-2)).startup[0].savedChars).toBe(6 * 902);
});

test('what is used in one project is switched off in the others that have enough sessions and a folder', () => {
  const home = new Home();
  const loaded = { tools: TOOLS, skills: { 'kit:s': 100, typed: 50 } };
  home.write({ ...pluginFiles(home, { kit: {} }), '.claude/skills/typed/SKILL.md': skillFile() });
  home.days(
    15,
    loaded,
    (session) => session.call('Skill', { skill: 'kit:s' }).prompt('<command-name>/typed</command-name>'),
    { project: 'uses' },
  );
  for (const [project, sessions] of Object.entries({ idle: 15, young: 9, gone: 15 }))
    home.days(sessions, loaded, undefined, { project });
  rmSync(home.path('code/gone'), { recursive: true });
  const result = home.audit();
  expect(result.actions).toMatchObject([
    { id: 'disable-plugin:kit@market/idle', file: home.path('code/idle/.claude/settings.local.json') },
  ]);
  expect(result.startup.filter(({ savedChars }) => savedChars > 0)).toMatchObject([
    { project: home.path('code/idle') },
  ]);
  expect(result.profiles.filter(({ name }) => name === 'kit@market').map(({ state }) => state)).toEqual([
    'unused',
    'switch-off',
    'used',
    'unused',
  ]);
});

test('use in a folder that is gone may belong to any project, so it protects in all', () => {
  const loaded = { tools: TOOLS, servers: { db: 100 } };
  const home = new Home().write({ '.claude.json': { mcpServers: { db: {} } } }).days(15, loaded);
  home.days(1, loaded, (session) => session.call('mcp__db__get'), { project: 'worktree' });
  expect(idsOf(home.audit())).toEqual(['disable-server:db/api']);
  rmSync(home.path('code/worktree'), { recursive: true });
  expect(idsOf(home.audit())).toEqual([]);
});

test('a plugin whose skill an agent preloads stays, though the agent has not run', () => {
  const home = new Home();
  home.write({ ...pluginFiles(home, { kit: {} }), '.claude/agents/later.md': agentFile('later', 'skills: [kit:s]\n') });
  expect(holdsOf(home.days(20, { tools: TOOLS, skills: { 'kit:s': 50 } }).audit())['kit@market']).toBe('referred-to');
});

test("a project's own items are switched off in that project, and managed ones nowhere", () => {
  const home = new Home();
  home.write({
    ...pluginFiles(home, { kit: {} }),
    'managed/managed-settings.json': { enabledPlugins: { 'kit@market': true } },
    'code/api/.mcp.json': { mcpServers: { local: {} } },
  });
  const result = home.days(20, { tools: TOOLS, skills: { 'kit:s': 50, deleted: 50 }, servers: { local: 100 } }).audit();
  expect(result.actions).toMatchObject([
    { id: 'disable-server:local/api', settings: { deniedMcpServers: [{ serverName: 'local' }] } },
  ]);
  expect(holdsOf(result)).toMatchObject({ 'kit@market': 'set-elsewhere', deleted: 'not-in-setup' });
});

test('keep stops an action from being proposed, until --forget', () => {
  const home = new Home().days(20, WITH_WORKFLOW);
  home.ok('keep', 'deny-tool:Workflow');
  expect(holdsOf(home.audit()).Workflow).toBe('kept');
  expect(home.ok('apply', '--yes')).toContain('Nothing to apply');
  home.ok('keep', 'deny-tool:Workflow', '--forget');
  expect(idsOf(home.audit())).toEqual(['deny-tool:Workflow']);
});

test('the saving over the period is at the cache prices really paid', () => {
  const home = new Home().days(20, WITH_WORKFLOW, (session) => session.call('Bash'));
  // Each session writes 2,000 tokens once at $5 a million, and reads them once at $0.20.
  expect(home.audit().actions[0].savedUsd).toBeCloseTo((20 * 2000 * 5.2) / 1e6, 6);
});

test('tool search that is off is a finding, with what it costs', () => {
  const result = new Home().days(1, { tools: { Bash: 4000, WebFetch: 1000, mcp__db__get: 1500 } }).audit();
  expect(result.findings).toMatchObject([{ title: 'Tool search is off', value: 1000 }]);
});

test('a plugin that is used is safe where a copy from another marketplace, which is off, has the same name', () => {
  const home = new Home();
  const files = pluginFiles(home, { kit: { 'skills/a/SKILL.md': skillFile(), 'skills/b/SKILL.md': skillFile() } });
  const installed = files['.claude/plugins/installed_plugins.json'];
  installed.plugins = { 'kit@old': [{ scope: 'user', installPath: home.path('old') }], ...installed.plugins };
  home.write({ ...files, 'old/skills/a/SKILL.md': skillFile() });
  home.days(20, { tools: TOOLS, skills: { 'kit:a': 90, 'kit:b': 90 } }, (session) =>
    session.call('Skill', { skill: 'kit:a' }),
  );
  expect(home.audit().actions).toEqual([]);
});

test('use in a subfolder protects the file at the top of its repository, whichever client it was on', () => {
  const home = new Home();
  const loaded = { tools: TOOLS, skills: { 'kit:s': 100 } };
  home.write({ ...pluginFiles(home, { kit: {} }), 'code/api/.git/HEAD': '' });
  home.days(1, loaded, (session) => session.call('Skill', { skill: 'kit:s' }), {
    project: 'api/web',
    version: '2.1.196',
  });
  for (const project of ['api', 'other']) home.days(20, loaded, undefined, { project });
  expect(idsOf(home.audit())).toEqual(['disable-plugin:kit@market/other']);
});

test.each([
  [2, ['deny-tool:Workflow', 'trim-skill:idle']],
  [3, ['trim-skill:idle']],
])('with %d sessions whose subagents’ calls are not known, the advice is %j', (sessions, ids) => {
  const losesRuns = (session, day) => {
    for (let run = 0; run < 4 && day < sessions; run += 1) session.delegate({}, MODELS.haiku, () => {});
  };
  const home = new Home().write({ '.claude/skills/idle/SKILL.md': skillFile() });
  expect(idsOf(home.days(20, { ...WITH_WORKFLOW, skills: { idle: 90 } }, losesRuns).audit())).toEqual(ids);
});

test.each([
  [2, ['deny-tool:Workflow']],
  [3, []],
])('%d transcripts that a crash has zeroed are damage, and the advice is %j', (files, ids) => {
  const home = new Home().days(20, WITH_WORKFLOW);
  for (let file = 0; file < files; file += 1) home.write({ [`.claude/projects/p/${file}.jsonl`]: Buffer.alloc(5000) });
  const result = home.audit();
  expect([result.coverage.damagedLines, idsOf(result)]).toEqual([files, ids]);
});

test('a saving is priced at the size that the item had in each session', () => {
  const savedUsd = (earlierChars) =>
    new Home()
      .days(19, { tools: { ...TOOLS, Workflow: earlierChars } })
      .days(1, WITH_WORKFLOW, undefined, { from: 19 })
      .audit().actions[0].savedUsd;
  expect(savedUsd(500) / savedUsd(5000)).toBeCloseTo((19 * 0.1 + 1) / 20);
});
