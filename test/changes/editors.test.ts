import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeEdits, takeEditsBack } from '../../src/changes/editors.ts';
import { reverseSplices } from '../../src/changes/splice.ts';
import { add, set } from '../../src/plan/edits.ts';
import { frontmatterField } from '../../src/setup/frontmatter.ts';
import { valueAt } from '../../src/setup/settings-schema.ts';

const [JSON_FILE, AGENT] = ['settings.json', 'agent.md'];
const parse = (text) => JSON.parse(text.trim());
const name = fc.oneof(fc.constantFrom('a', 'b'), fc.string({ unit: 'grapheme' }));
const settings = fc.record(
  {
    permissions: fc.record({ allow: fc.array(name), deny: fc.array(name) }, { requiredKeys: [] }),
    enabledPlugins: fc.dictionary(name, fc.boolean()),
    other: fc.jsonValue(),
  },
  { requiredKeys: [] },
);
const saved = fc
  .tuple(settings, fc.constantFrom(0, 2, 4, '\t'), fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\uFEFF'))
  .map(([value, indent, eol, mark]) => `${mark}${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', eol));
const addition = fc.oneof(
  name.map((value) => add(value, 'permissions', 'deny')),
  name.map((key) => set(false, 'enabledPlugins', key)),
  name.map((serverName) => add({ serverName }, 'deniedMcpServers')),
);
const removal = addition.map((edit) => ({ ...edit, remove: true }));
const several = (edit) =>
  fc.uniqueArray(edit, {
    maxLength: 6,
    selector: ({ path, append, value }) => JSON.stringify([path, append && value]),
  });

/** The edits of one key or list member, and the others. */
function split(edits, pick) {
  const aim = ({ path, value }) => JSON.stringify([path, value]);
  const isPicked = (edit) => aim(edit) === aim(edits[pick % edits.length]);
  return [edits.filter(isPicked), edits.filter((edit) => !isPicked(edit))];
}

test('JSON edits take effect once, keep the line endings, and are reversed by their splices', async () => {
  await fc.assert(
    fc.property(saved, several(fc.oneof(addition, removal)), (before, wanted) => {
      const { after, splices } = makeEdits(JSON_FILE, before, wanted);
      for (const { path, value, append, remove } of wanted) {
        const found = valueAt(parse(after), path);
        if (!remove) expect([found].flat()).toContainEqual(value);
        else if (append) expect(found ?? []).not.toContainEqual(value);
        else expect(found).toBeUndefined();
      }
      expect(makeEdits(JSON_FILE, after, wanted).edits).toEqual([]);
      expect(reverseSplices(after, splices)).toBe(before);
      if (before.includes('\r')) expect(after).not.toMatch(/[^\r]\n/);
    }),
    { numRuns: 300 },
  );
});

test('JSON edits that are undone one at a time leave the others, and end with the old bytes', async () => {
  const text = fc.oneof(saved, fc.constantFrom('', '{ }', '{"permissions": {"deny": [\n]}}'));
  await fc.assert(
    fc.property(text, fc.oneof(several(addition), fc.tuple(removal)), fc.nat(), (before, wanted, pick) => {
      let { after, edits, openings } = makeEdits(JSON_FILE, before, wanted);
      while (edits.length > 0) {
        const [one, others] = split(edits, pick);
        [after, edits] = [takeEditsBack(JSON_FILE, after, one, openings), others];
        expect(makeEdits(JSON_FILE, after, others).edits).toEqual([]);
      }
      expect(after).toBe(before);
    }),
    { numRuns: 300 },
  );
});

test.each([
  ['{"env": {"B": "2"}}', { env: { A: '1', B: '2' } }],
  ['{}', { env: { A: '1' } }],
  ['{"env": {"A": "mine"}}', { env: { A: 'mine' } }],
])('a removed key goes back into %s, unless the user has set it', (edited, expected) => {
  const { edits } = makeEdits(JSON_FILE, '{"env": {"A": "1"}}', [{ ...set(null, 'env', 'A'), remove: true }]);
  expect(parse(takeEditsBack(JSON_FILE, edited, edits, []))).toEqual(expected);
});

test.each([
  [
    '{\n\t"permissions": {\n\t\t"allow": ["Bash", "Read"]\n\t}\n}',
    '{\n\t"permissions": {\n\t\t"allow": ["Bash", "Read"],\n\t\t"deny": [\n\t\t\t"X"\n\t\t]\n\t}\n}',
  ],
  ['{\n  "permissions": { "deny": ["A"] }\n}', '{\n  "permissions": { "deny": ["A", "X"] }\n}'],
  [
    '{"permissions":{"deny":["A"]},"permissions":{"deny":[]}}',
    '{"permissions":{"deny":["A"]},"permissions":{"deny":["X"]}}',
  ],
  ['', '{\n  "permissions": {\n    "deny": [\n      "X"\n    ]\n  }\n}\n'],
])('adding to %j is laid out like the file', (before, after) => {
  expect(makeEdits(JSON_FILE, before, [add('X', 'permissions', 'deny')]).after).toBe(after);
});

test.each([
  ['---\nname: a\n---\nmodel: in the body\n', '---\nname: a\nmodel: sonnet\n---\nmodel: in the body\n'],
  [
    '\uFEFF---\r\nname: a\r\ndescription: Use when: asked\r\n---\r\n',
    '\uFEFF---\r\nname: a\r\nmodel: sonnet\r\ndescription: Use when: asked\r\n---\r\n',
  ],
  ['---\r\nmodel: inherit\r\nname: a\r\n---', '---\r\nmodel: sonnet\r\nname: a\r\n---'],
  ['---\nname: a\nmodel: "inherit" # why\n  # more\n---\n', '---\nname: a\nmodel: "sonnet" # why\n  # more\n---\n'],
  [
    '---\n  name: a\n  description: b --- c\n---Body',
    '---\n  name: a\n  model: sonnet\n  description: b --- c\n---Body',
  ],
  ['---\nname: a\nmodel:\n---\n', '---\nname: a\nmodel: sonnet\n---\n'],
  ['---\nname: a\nmodel: ""\n---\n', '---\nname: a\nmodel: sonnet\n---\n'],
])('pinning %j changes one line', (before, after) => {
  const change = makeEdits(AGENT, before, [set('sonnet', 'model')]);
  expect(change.after).toBe(after);
  expect(takeEditsBack(AGENT, after, change.edits, [])).toBe(before);
});

const fields = fc.shuffledSubarray([
  'name: a',
  'description: >\n  Use when: asked\n\n  or not',
  'allowed-tools:\n- Bash\n- Read',
  'model: "opus" # why',
  'color: red',
  'skills: [a, b]',
  '# a note',
]);
const agent = fc
  .tuple(fields, fc.constantFrom('\n', '\r\n'))
  .map(([lines, eol]) => ['---', ...lines, '---', 'color: in the body', ''].join('\n').replaceAll('\n', eol));
const LISTS = ['Bash, Read, mcp__x__y', 'mcp__x__*', '*', 'mcp__a---b__c, Read', 'Bash(git: #1)', 'true'];
const agentEdits = fc
  .constantFrom(...LISTS)
  .chain((list) =>
    fc.shuffledSubarray([
      set('sonnet', 'model'),
      set(list, 'skills'),
      set(list, 'disallowedTools'),
      { ...set(null, 'allowed-tools'), renameTo: 'tools' },
    ]),
  );

test('edits to frontmatter read back as they were meant, and each is undone alone', async () => {
  await fc.assert(
    fc.property(agent, agentEdits, fc.nat(), (before, wanted, pick) => {
      const { after, edits, splices } = makeEdits(AGENT, before, wanted);
      for (const {
        path: [key],
        value,
        renameTo,
      } of wanted) {
        expect(frontmatterField(after, key)).toEqual(renameTo ? undefined : value);
        if (renameTo) expect(frontmatterField(after, renameTo)).toEqual(frontmatterField(before, key));
      }
      expect(frontmatterField(after, 'description')).toEqual(frontmatterField(before, 'description'));
      expect([reverseSplices(after, splices), takeEditsBack(AGENT, after, edits, [])]).toEqual([before, before]);
      const [one, others] = split(edits, pick);
      const partly = takeEditsBack(AGENT, after, one, []);
      expect(makeEdits(AGENT, partly, wanted).edits).toHaveLength(one.length);
      expect(takeEditsBack(AGENT, partly, others, [])).toBe(before);
    }),
    { numRuns: 300 },
  );
});

test('a key is not renamed onto another', () => {
  const rename = { ...set(null, 'globs'), renameTo: 'paths' };
  expect(() => makeEdits(AGENT, '---\nglobs: a\npaths: b\n---\n', [rename])).toThrow('line 3: it has both');
});
