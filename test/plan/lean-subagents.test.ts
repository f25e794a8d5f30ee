import { expect, test } from 'vitest';
import { agentFile, Home, MODELS, skillFile, TOOLS } from '../support/home.ts';

const FILE = '.claude/agents/worker.md';
const FILE_TOOLS = { Bash: 4000, Read: 2000, Edit: 900, Write: 600 };
const EVERYTHING = {
  tools: { ...TOOLS, ...FILE_TOOLS, Agent: 5000, Skill: 1800 },
  deferred: ['WebFetch'],
  skills: { some: 99 },
  agents: { worker: 59 },
};
const LATER = { startedAt: Date.now() + 3_600_000 };

const runs =
  (work, loaded = EVERYTHING, type = 'worker') =>
  (session) =>
    session.delegate({ subagent_type: type }, MODELS.sonnet, (run) => work(run.startup(loaded)));
const edits = (run) => run.call('Bash').call('Edit');
const misses = (tool) => (run) =>
  run.call(tool, {}, { isError: true, result: `<tool_use_error>Error: No such tool available: ${tool}` });
const homeAfter = (days, work = edits, file = agentFile('worker')) =>
  new Home().write({ [FILE]: file }).days(days, EVERYTHING, runs(work));
const ofKind = (rows, wanted) => rows.filter(({ kind }) => kind === wanted);
const verdictOf = (home) => home.audit().followUp[0].verdict;

test.each([
  ['what it used, with Read, and Write beside Edit', edits, '', 'Bash, Edit, Read, Write'],
  ['ToolSearch beside a deferred tool', (run) => run.call('WebFetch'), '', 'Read, ToolSearch, WebFetch'],
  ['what its file names', (run) => run.call('Read'), 'Look it up with WebFetch.', 'Read, ToolSearch, WebFetch'],
  ['a server that its file names', (run) => run.call('Read'), 'Use mcp__wiki__*.', 'Read, ToolSearch, mcp__wiki'],
  ['Skill, if its file asks for one', (run) => run.call('Read'), 'Use the diagnose skill.', 'Read, Skill'],
  ['no tool that it made up', misses('Frobnicate'), '', 'Read'],
])("an agent's list has %s", (_, work, body, tools) => {
  const { actions } = homeAfter(15, work, agentFile('worker') + body).audit();
  expect(ofKind(actions, 'limit-tools')).toMatchObject([{ target: 'worker', settings: { tools }, basis: 'measured' }]);
});

test('a list saves the other tools and all listings', () => {
  const [action] = ofKind(homeAfter(15).audit().actions, 'limit-tools');
  expect(action.savedChars).toBe(5000 + 1800 + 1400 + 'WebFetch\n'.length + 100 + 60);
  expect(action.savedUsd).toBeGreaterThan(0);
});

test('where no schemas were recorded, the evidence says that it saves more than is shown', () => {
  const home = new Home()
    .write({ [FILE]: agentFile('worker') })
    .days(15, EVERYTHING, runs(edits, { skills: { some: 99 } }));
  expect(
    [home, homeAfter(15)].map((one) => ofKind(one.audit().actions, 'limit-tools')[0].evidence.includes('saves more')),
  ).toEqual([true, false]);
});

test('no list for an agent that has one, that is built in, or that has a run with no transcript; a young one waits', () => {
  const lost = homeAfter(15).days(1, EVERYTHING, (session) => void runs(edits)(session), { from: 15 });
  const builtIn = new Home().days(15, EVERYTHING, runs(edits, EVERYTHING, 'general-purpose'));
  for (const home of [homeAfter(15, edits, agentFile('worker', 'tools: Bash, Edit\n')), lost, builtIn]) {
    const { actions, waiting } = home.audit();
    expect(ofKind([...actions, ...waiting], 'limit-tools')).toEqual([]);
  }
  expect(builtIn.audit().subagents.ownAgent).toMatchObject({ runs: 15, tools: ['Bash', 'Edit', 'Read', 'Write'] });
  expect(ofKind(homeAfter(9).audit().waiting, 'limit-tools')).toMatchObject([
    { lacks: { count: 1, of: 'run', days: 6 } },
  ]);
});

test('a list is applied by its id alone, works, hurts on a call of a tool that it lost, and is undone', () => {
  const home = homeAfter(15);
  home.ok('apply', '--yes');
  expect(home.read(FILE)).toBe(agentFile('worker'));
  home.ok('apply', '--yes', 'limit-tools:worker');
  expect([home.read(FILE), verdictOf(home)]).toEqual([
    agentFile('worker', 'tools: Bash, Edit, Read, Write\n'),
    'too early',
  ]);
  const lean = { tools: FILE_TOOLS };
  expect(verdictOf(home.days(1, EVERYTHING, runs(misses('Frobnicate'), lean), LATER))).toBe('worked');
  expect(verdictOf(home.days(1, EVERYTHING, runs(misses('WebFetch'), lean), LATER))).toBe('hurt');
  home.ok('undo');
  expect(home.read(FILE)).toBe(agentFile('worker'));
});

test('the depth is limited after 20 runs of which none delegated, works, and hurts on a call of Agent', () => {
  expect(ofKind(homeAfter(19).audit().actions, 'limit-depth')).toEqual([]);
  const nesting = homeAfter(20).days(
    1,
    EVERYTHING,
    runs((run) => run.call('Agent')),
    { from: 20 },
  );
  expect(ofKind(nesting.audit().actions, 'limit-depth')).toEqual([]);

  const home = homeAfter(20);
  expect(ofKind(home.audit().actions, 'limit-depth')).toMatchObject([
    { savedChars: 5060, settings: { env: { CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH: '1' } } },
  ]);
  home.ok('apply', '--yes', 'limit-depth:subagents');
  const flat = { tools: FILE_TOOLS };
  expect(verdictOf(home.days(1, EVERYTHING, runs(edits, flat), LATER))).toBe('worked');
  expect(verdictOf(home.days(1, EVERYTHING, runs(misses('Agent'), flat), LATER))).toBe('hurt');
});

test('either can be kept', () => {
  const home = homeAfter(20);
  for (const id of ['limit-tools:worker', 'limit-depth:subagents']) home.ok('keep', id);
  expect(home.audit().actions.filter(({ kind }) => kind.startsWith('limit'))).toEqual([]);
});

test.each([
  ['skills: [lookup]\n', 'limit-tools', 'Bash, Edit, Read, ToolSearch, WebFetch, Write'],
  ['allowed-tools: WebFetch\n', 'limit-tools', 'Bash, Edit, Read, ToolSearch, WebFetch, Write'],
  ['allowed-tools: Bash, Edit, WebFetch\n', 'fix-setting', 'Bash, Edit, WebFetch'],
])('an agent with %j gets one list, by %s: %s', (line, kind, tools) => {
  const home = homeAfter(15, edits, agentFile('worker', line));
  home.write({ '.claude/skills/lookup/SKILL.md': skillFile('Looks up.', 'Ask WebFetch.') });
  expect(home.audit().actions).toMatchObject([{ kind, tools: tools.split(', ') }]);
});

test('a tool that the user adds to the list is missed no longer, and undo still takes the list away', () => {
  const home = homeAfter(15);
  home.ok('apply', '--yes', 'limit-tools:worker');
  home.days(1, EVERYTHING, runs(misses('WebFetch'), { tools: FILE_TOOLS }), LATER);
  expect(verdictOf(home)).toBe('hurt');
  home.write({ [FILE]: home.read(FILE).replace('Write', 'Write, WebFetch') });
  expect(verdictOf(home)).toBe('worked');
  home.ok('undo');
  expect(home.read(FILE)).toBe(agentFile('worker'));
});

test('undo leaves a list that the user has rewritten', () => {
  const home = homeAfter(15);
  home.ok('apply', '--yes', 'limit-tools:worker');
  const own = agentFile('worker', 'tools: Read, Grep\n');
  home.write({ [FILE]: own }).ok('undo');
  expect(home.read(FILE)).toBe(own);
});
