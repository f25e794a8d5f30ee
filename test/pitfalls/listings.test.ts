import { expect, test } from 'vitest';
import { Home, idsOf, named, TOOLS } from '../support/home.ts';
import { storedRows } from '../support/rows.ts';

const ENTRIES = {
  plain: '- plain: Does it (well): always',
  folder: '- folder (Its title: long): Has an alias',
  bare: '- bare (alias)',
  'kit:täsk': '- kit:täsk: Spans\ntwo lines',
};
const ODD_ENTRIES = { 'two (old)': '- two (old) (new): Odd', 'a b': '- a b: Lists\n- item: one' };

test.each([
  ['with', { ...ENTRIES, ...ODD_ENTRIES }, Object.keys({ ...ENTRIES, ...ODD_ENTRIES })],
  ['without', ENTRIES, undefined],
])('each entry of a skill listing %s names is its own skill', (_, entries, names) => {
  const home = new Home();
  const listing = { type: 'skill_listing', content: Object.values(entries).join('\n'), names };
  home.save(home.session().prompt('Hi').attach(listing).say());
  expect(storedRows(home, 'select name, chars from startupParts order by place')).toEqual(
    Object.entries(entries).map(([name, entry]) => [name, entry.length]),
  );
});

test('a surfaced schema is loaded, once, and the rest of its server stays deferred', () => {
  const home = new Home();
  const [name, other] = ['mcp__claude_ai_Mail__send', 'mcp__claude_ai_Mail__list'];
  const definition = { name, description: 'Sends. '.repeat(600) };
  const delta = (entry) => ({
    type: 'deferred_tools_delta',
    addedNames: [name, other],
    surfacedDefinitions: [{ name, ...entry }],
  });
  const session = home.session().prompt('Hi').attach(delta({ definition })).startup({ tools: TOOLS });
  const repeat = delta({ sameAs: session.rows[1].uuid });
  const { startup, tools } = home.save(session.attach(repeat).say().attach(repeat).say()).audit();
  expect(startup[0].parts.filter((part) => part.name === name)).toMatchObject([
    { chars: JSON.stringify(definition).length },
  ]);
  expect([name, other].map((tool) => named(tools, tool).state)).toEqual(['loaded-unused', 'deferred']);
});

test("the account's skills are no plugin", () => {
  const home = new Home();
  const session = home
    .session()
    .prompt('Hi')
    .startup({ tools: TOOLS, skills: { 'anthropic-skills:docx': 200 } });
  const { skills, plugins } = home.save(session.say()).audit();
  expect(plugins).toEqual([]);
  expect(skills).toMatchObject([{ name: 'anthropic-skills:docx', owner: 'synced' }]);
});

test.each(['ArtifactData', 'ArtifactComments'])('Artifact stays while %s is in use', (companion) => {
  const loaded = { tools: { ...TOOLS, Artifact: 30_000, ReportFindings: 2500 }, deferred: [companion] };
  const home = new Home().days(25, loaded, (session) => session.call(companion));
  expect(idsOf(home.audit())).toEqual(['deny-tool:ReportFindings']);
});
