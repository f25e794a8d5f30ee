import { rmSync, symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { agentFile, DAY, Home, idsOf, named, START, skillFile, TOOLS } from '../support/home.ts';

const LOADED = {
  tools: { ...TOOLS, Agent: 5000, Skill: 1800, Workflow: 5000, Monitor: 900 },
  deferred: ['WebFetch', 'mcp__db__get'],
  skills: { called: 90, idle: 90 },
  agents: { helper: 60 },
  servers: { db: 300 },
};
const IN_USE = ['Monitor', 'called', 'helper', 'db'];
const ADVICE = ['deny-tool:Workflow', 'trim-skill:idle'];

const useAll = (session) =>
  session
    .call('Monitor')
    .call('Skill', { skill: 'called' })
    .call('Agent', { subagent_type: 'helper' })
    .call('mcp__db__get');

function usualHome() {
  return new Home()
    .write({
      '.claude.json': { mcpServers: { db: {} } },
      '.claude/skills/called/SKILL.md': skillFile(),
      '.claude/skills/idle/SKILL.md': skillFile(),
      '.claude/agents/helper.md': agentFile('helper'),
    })
    .days(24, LOADED, (session, day) => day === 1 && useAll(session));
}

const someOf = (sizes) => fc.subarray(Object.entries(sizes)).map(Object.fromEntries);
const anyDay = fc.oneof(
  fc.integer({ min: -5, max: 40 }),
  fc.integer({ min: -400, max: 400 }),
  fc.integer({ min: -20_000, max: 20_000 }),
);

test('one more session, however odd, never turns something in use into removal advice', async () => {
  const home = usualHome();
  const oddSession = fc.record({
    day: anyDay,
    project: fc.constantFrom('api', 'other'),
    version: fc.constantFrom('2.1.358', '1.0.17', '9.9.9'),
    entrypoint: fc.constantFrom('cli', 'sdk-cli'),
    loaded: fc.record(
      { tools: someOf(LOADED.tools), skills: someOf(LOADED.skills), servers: someOf(LOADED.servers) },
      { requiredKeys: [] },
    ),
    promptChars: fc.constantFrom(2, 200_000),
    uses: fc.boolean(),
    misdated: fc.array(fc.tuple(fc.nat(), anyDay), { maxLength: 3 }),
  });
  let databases = 0;
  const property = fc.property(oddSession, ({ entrypoint, loaded, promptChars, uses, misdated, ...setting }) => {
    const session = home.session(setting).prompt('x'.repeat(promptChars)).startup(loaded);
    const { rows } = (uses ? useAll(session) : session).say();
    for (const row of rows) row.entrypoint = entrypoint;
    for (const [index, day] of misdated)
      rows[index % rows.length].timestamp = new Date(START + day * DAY).toISOString();
    const { actions, waiting } = home.save(session).audit('--db', `${++databases}.db`);
    rmSync(home.fileOf(session));
    expect([...actions, ...waiting].filter(({ target }) => IN_USE.includes(target))).toEqual([]);
  });
  await fc.assert(property, { numRuns: 30 });
});

test.each([
  ['with few tools', { tools: { Bash: 10, Read: 10 } }, 3],
  ['with one tool taken out', { ...LOADED, tools: { ...TOOLS, Agent: 5000, Skill: 1800, Monitor: 900 } }, 1],
  ['with no servers', { ...LOADED, deferred: ['WebFetch'], servers: undefined }, 1],
])('scripts %s change neither the advice, nor what counts as loaded, nor the startup figure', (_, loaded, sessions) => {
  const home = usualHome();
  const before = home.audit();
  const asScript = ({ rows }) => rows.map((row) => Object.assign(row, { entrypoint: 'sdk-cli' }));
  const after = home.days(sessions, loaded, asScript, { from: 24 }).audit();
  expect([idsOf(after), named(after.tools, 'WebFetch').state, after.startup[0].tokens]).toEqual([
    ADVICE,
    'deferred',
    before.startup[0].tokens,
  ]);
});

test('one misdated session does not make three days into fourteen', () => {
  const home = new Home();
  for (let round = 0; round < 8; round += 1) home.days(3, LOADED);
  const { actions, waiting } = home.days(1, LOADED, undefined, { from: -200 }).audit();
  expect([actions, waiting[0].lacks]).toEqual([[], { count: 0, of: 'session', days: 12 }]);
});

test.each([
  ['the same setup', LOADED, true, 0],
  ['a setup that has grown', { ...LOADED, instructions: { '/CLAUDE.md': 2800 } }, false, 1000],
])('a long first message with %s does not become the startup figure', (_, loaded, isMeasured, grown) => {
  const home = usualHome();
  const typical = home.audit().startup[0].tokens;
  const [startup] = home
    .save(home.session({ day: 24 }).prompt('log '.repeat(40_000)).startup(loaded).say())
    .audit().startup;
  expect(startup).toMatchObject({ tokens: typical + grown, isMeasured });
  expect(startup.parts.reduce((total, { tokens }) => total + tokens, 0)).toBe(startup.tokens);
});

test("an action saves its part's tokens, also where the parts give way to a small total", () => {
  const small = (session) =>
    session.reply([{ type: 'text', text: 'Hi' }], { usage: { input_tokens: 3000, output_tokens: 1 } });
  const { actions, startup } = new Home().days(20, { tools: { ...TOOLS, Artifact: 30_000 } }, small).audit();
  expect(actions).toMatchObject([{ target: 'Artifact', savedTokens: named(startup[0].parts, 'Artifact').tokens }]);
  expect(actions[0].savedTokens).toBeLessThan(3000);
});

test('the advice, and what is kept, are the same under another spelling of the config folder', () => {
  const home = usualHome();
  home.ok('keep', 'trim-skill:idle');
  symlinkSync(home.dir, home.path('link'));
  rmSync(home.path('.claude/projects'), { recursive: true });
  expect(idsOf(home.audit('--config-dir', 'link/.claude'))).toEqual(['deny-tool:Workflow']);
});

test('a garbled file holds advice back only while it is there', () => {
  const home = usualHome().write({ '.claude/projects/p/garbled.jsonl': 'garbage\n'.repeat(50) });
  expect(idsOf(home.audit())).toEqual([]);
  rmSync(home.path('.claude/projects/p/garbled.jsonl'));
  expect(idsOf(home.audit())).toEqual(ADVICE);
});

test('a folder is one project through a link, with any accents, and on Windows in any case', () => {
  const home = new Home().days(1, {}, undefined, { project: 'caf\u00e9' });
  const folder = home.path('code/caf\u00e9');
  symlinkSync(folder, home.path('shortcut'));
  for (const cwd of [
    folder.normalize('NFD'),
    home.path('shortcut'),
    'C:\\Code\\Shop',
    'C:\\Code\\Shop',
    'c:/code/shop',
  ])
    home.days(1, {}, undefined, { cwd }).ok('ingest');
  const samples = Object.fromEntries(home.audit().startup.map(({ project, samples }) => [project, samples]));
  expect(samples).toEqual({ [folder]: 3, 'C:\\Code\\Shop': 3 });
  expect(home.audit('--project', 'c:\\CODE\\shop').coverage.sessions).toBe(3);
});

test('one script on an older client does not stand for the client of today', () => {
  const home = usualHome().days(1, {}, undefined, { from: 25, project: 'script', version: '2.1.50' });
  expect(idsOf(home.audit())).toEqual(ADVICE);
});

test.each([-600, 250])('a first row that is %d days off does not move its session', (days) => {
  const home = usualHome();
  const period = () => [home.audit().coverage].map(({ from, to }) => [from, to]);
  const before = period();
  const session = home.session({ day: 5 }).prompt('Hi').startup(LOADED).say();
  session.rows[0].timestamp = new Date(START + days * DAY).toISOString();
  home.save(session);
  expect([period(), idsOf(home.audit())]).toEqual([before, ADVICE]);
});
