import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frontmatterEditor } from '../../src/changes/frontmatter-editor.ts';
import { jsonEditor } from '../../src/changes/json-editor.ts';
import { applySplice, reverseSplices } from '../../src/changes/splice.ts';
import { valueAt } from '../../src/setup/settings-syntax.ts';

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
const edit = fc.oneof(
  name.map((value) => ({ path: ['permissions', 'deny'], value, append: true })),
  name.map((key) => ({ path: ['enabledPlugins', key], value: false, append: false })),
  name.map((serverName) => ({ path: ['deniedMcpServers'], value: { serverName }, append: true })),
);

test('a JSON edit takes effect once, keeps the layout, and is reversed either way', () => {
  fc.assert(
    fc.property(saved, edit, (before, wanted) => {
      const change = jsonEditor.make(before, wanted);
      const after = change ? applySplice(before, change.splice) : before;
      expect([valueAt(parse(after), wanted.path)].flat()).toContainEqual(wanted.value);
      expect(jsonEditor.make(after, wanted)).toBeNull();
      if (!change) return;
      expect(reverseSplices(after, [change.splice])).toBe(before);
      expect(jsonEditor.takeBack(after, change.made)).toBe(before);
      if (before.includes('\r')) expect(after).not.toMatch(/[^\r]\n/);
    }),
    { numRuns: 500 },
  );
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
  expect(
    applySplice(before, jsonEditor.make(before, { path: ['permissions', 'deny'], value: 'X', append: true }).splice),
  ).toBe(after);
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
])('pinning %j changes one line', (before, after) => {
  const { splice, made } = frontmatterEditor.make(before, { path: ['model'], value: 'sonnet', append: false });
  expect(applySplice(before, splice)).toBe(after);
  expect(frontmatterEditor.takeBack(after, made)).toBe(before);
});
