import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineOf } from '../../src/transcript/lines.ts';
import { parseLine } from '../../src/transcript/records.ts';
import { MAX_SKIMMED_BYTES } from '../../src/transcript/shortcuts/layout.ts';
import { parseLineQuickly } from '../../src/transcript/shortcuts/parse-quickly.ts';
import { SkimmedEntry } from '../../src/transcript/shortcuts/skimmed-entry.ts';

// Rows in the layouts of clients 1.0 to 2.1.358. A field that is undefined is left out.

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const oneOf = (...values) => fc.constantFrom(...values);
const fields = (model) => fc.record(model, { noNullPrototype: true });
const count = fc.nat(2_000_000);
const id = (prefix) => fc.uuid().map((uuid) => prefix + uuid);
const TRICKY = ['"', '\\', '\n', '\0', 'é', '→', '🙂', '\ud83d', '\u2028', '{', '}]}', '"message":{', 'plain words '];
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.tuple(fc.array(oneOf(...TRICKY)), oneOf(1, 1, 300)).map(([parts, times]) => parts.join('').repeat(times)),
);
const input = fc.dictionary(fc.string(), fc.oneof(text, count, fc.array(fields({ step: text }), { maxLength: 2 })), {
  maxKeys: 3,
});
const timestamp = fc.integer({ min: 1.7e12, max: 1.9e12 }).map((time) => new Date(time).toISOString());
const start = fc
  .tuple(id(''), maybe(id('a')))
  .map(([parentUuid, agentId]) => ({ parentUuid, isSidechain: agentId !== undefined, agentId }));
const client = fields({
  userType: oneOf('external'),
  entrypoint: maybe(oneOf('cli', 'sdk-cli')),
  cwd: oneOf('/code/api', 'C:\\Users\\Zoë\\"api"'),
  sessionId: oneOf('one', 'two'),
  version: oneOf('1.0.56', '2.1.358'),
});

/** Older clients name themselves at a row's start, newer ones at its end. */
const rowOf = (own) =>
  fc
    .tuple(start, client, own, fc.boolean())
    .map(([first, named, rest, isOld]) => (isOld ? { ...first, ...named, ...rest } : { ...first, ...rest, ...named }));

const usage = fields({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
  server_tool_use: maybe(fields({ web_search_requests: count })),
  service_tier: maybe(oneOf('standard')),
  cache_creation: maybe(fields({ ephemeral_1h_input_tokens: count, ephemeral_5m_input_tokens: count })),
  inference_geo: maybe(oneOf('', 'us', 'used', 'not_available')),
  iterations: maybe(oneOf([])),
  speed: maybe(oneOf('standard', 'fast', 'faster')),
});
const block = fc.oneof(
  fields({ type: oneOf('text'), text }),
  fields({ type: oneOf('thinking'), thinking: text, signature: id('') }),
  fields({
    type: oneOf('tool_use'),
    id: id('toolu_'),
    name: oneOf('Bash', 'mcp__issue-tracker__list_issues'),
    input,
    caller: maybe(oneOf({ type: 'direct' })),
  }),
);
const reply = rowOf(
  fields({
    message: fields({
      model: oneOf('claude-opus-5-6', 'us.anthropic.claude-opus-4-v1:0[1m]'),
      id: id('msg_'),
      type: oneOf('message'),
      role: oneOf('assistant'),
      content: fc.tuple(block),
      stop_reason: oneOf(null, 'tool_use'),
      stop_sequence: maybe(oneOf(null)),
      usage,
      diagnostics: maybe(oneOf(null, { cache: { missed: true } }, { cache_miss_reason: { type: 'tools_changed' } })),
    }),
    apiBlockIndex: maybe(count),
    requestId: id('req_'),
    attributionSkill: maybe(oneOf('review')),
    type: oneOf('assistant'),
    uuid: id(''),
    timestamp,
  }),
);
const resultBlock = fc
  .tuple(
    fields({
      tool_use_id: id('toolu_'),
      type: oneOf('tool_result'),
      content: fc.oneof(text, fc.tuple(fields({ type: oneOf('text'), text }))),
      is_error: maybe(oneOf(false)),
    }),
    fc.boolean(),
  )
  .map(([block, typeFirst]) => (typeFirst ? { type: block.type, ...block } : block));
const result = rowOf(
  fields({
    type: oneOf('user'),
    message: fields({
      role: oneOf('user'),
      content: fc.tuple(resultBlock),
    }),
    uuid: id(''),
    timestamp,
    toolUseResult: maybe(fc.oneof(input, fc.array(input, { maxLength: 2 }), text)),
    toolResultWriteKind: maybe(oneOf('create', 'update')),
    sourceToolAssistantUUID: id(''),
  }),
);
const attachment = rowOf(
  fields({
    attachment: fields({
      type: oneOf('task_reminder', 'hook_success', 'skill_listing', 'environment'),
      content: text,
      input,
    }),
    type: oneOf('attachment'),
    uuid: id(''),
    timestamp,
    rendered: maybe(fc.array(fields({ content: text }), { maxLength: 2 })),
    renderedRole: maybe(oneOf('system', 'user')),
    renderedBesideToolResult: maybe(oneOf(true)),
  }),
);
const row = fc.oneof(reply, result, attachment);
const ZEROED_BLOCK = '\0'.repeat(512);

const parsed = (line, parse = parseLineQuickly) => parse(lineOf(Buffer.from(line)));

/** What the reader can see of a line. */
function seen(parse, line) {
  return parsed(line, parse).entries.map((entry) => {
    const { type, uuid, parentUuid, time, origin, reply, results, attachment, fields } = entry;
    const calls = reply?.calls.map(({ id, name, input, inputChars }) => ({ id, name, input, inputChars }));
    const attached = ['type', 'payload', 'renderedChars'].map((key) => attachment?.[key]);
    return { type, uuid, parentUuid, time, origin, reply: reply && { ...reply, calls }, results, attached, fields };
  });
}

/** A startup record is skimmed once it has been seen. */
function agrees(line) {
  for (const _sighting of ['first', 'second']) expect(seen(parseLineQuickly, line)).toEqual(seen(parseLine, line));
}
const isSkimmed = (line) => parsed(line).entries[0] instanceof SkimmedEntry;
const holds = (...parts) => fc.assert(fc.property(...parts), { numRuns: Number(process.env.RUNS ?? 500) });

/** Every object of a value, outermost first. */
const objectsIn = (value) =>
  typeof value !== 'object' || value === null ? [] : [value, ...Object.values(value).flatMap(objectsIn)];

test("the client's replies, results and attachments are skimmed, and give what the plain parse gives", () =>
  holds(row, (record) => {
    agrees(JSON.stringify(record));
    expect(isSkimmed(JSON.stringify(record))).toBe(true);
  }));

test('so do rows in which a field is moved, dropped, added or of another type', () =>
  holds(
    row,
    fc.nat(),
    fc.nat(),
    fc.nat(),
    oneOf('move', 'drop', 'add', 'spoil'),
    fc.jsonValue({ maxDepth: 1 }),
    (record, pick, from, to, change, value) => {
      const changed = JSON.parse(JSON.stringify(record));
      const objects = objectsIn(changed).filter((object) => !Array.isArray(object));
      const target = objects[pick % 2 ? 0 : (pick >> 1) % objects.length];
      const entries = Object.entries(target);
      const [key = 'empty', old] = entries.splice(from % (entries.length || 1), change === 'add' ? 0 : 1)[0] ?? [];
      const entry = { move: [key, old], add: ['novel', value], spoil: [key, value] }[change];
      if (entry) entries.splice((change === 'spoil' ? from : to) % (entries.length + 1), 0, entry);
      for (const name of Object.keys(target)) delete target[name];
      agrees(JSON.stringify(Object.assign(target, Object.fromEntries(entries)) && changed));
    },
  ));

test('so do rows whose texts are escaped in another way', () =>
  holds(row, oneOf(/[^ -~]/g, /\//g), (record, characters) => {
    const escaped = (it) => (it === '/' ? '\\/' : `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);
    agrees(JSON.stringify(record).replace(characters, escaped));
  }));

test("so does a result with a field of its origin just after the result's copy", () =>
  holds(result, oneOf('cwd', 'forkedFrom', 'teamName', 'agentName'), (record, key) => {
    const { sourceToolAssistantUUID, [key]: value = 'name', ...rest } = record;
    const { parentUuid, userType, entrypoint, sessionId, version } = record;
    const start = { parentUuid, userType, entrypoint, sessionId, version };
    agrees(JSON.stringify({ ...start, ...rest, [key]: value, sandboxed: false, sourceToolAssistantUUID }));
  }));

test('so do rows that end in a second value for one of their fields', () =>
  holds(row, fc.nat(), fc.jsonValue({ maxDepth: 1 }), (record, pick, value) => {
    const keys = Object.keys(record);
    agrees(`${JSON.stringify(record).slice(0, -1)},"${keys[pick % keys.length]}":${JSON.stringify(value)}}`);
  }));

test('so do rows that are cut and run into the next', () =>
  holds(row, fc.nat(), maybe(row), (first, at, second) => {
    const line = JSON.stringify(first);
    agrees(line);
    agrees(line.slice(0, at % (line.length + 1)) + (JSON.stringify(second) ?? ''));
  }));

test('rows that a crash has joined by zeroing what lay between them are reported as damaged', async () => {
  const idle = fields({ type: oneOf('api-request-blob'), message: fields({ text }) });
  const line = fc.oneof(row, idle).map((record) => JSON.stringify(record));
  await holds(line, fc.nat(), line, fc.nat(), (first, from, second, to) => {
    const joined = `${first.slice(0, from % first.length)}${ZEROED_BLOCK}${second.slice(to % second.length)}`;
    expect(parsed(joined).damage).toBe('damaged');
  });
});

test('a row that needs no reading hides none that does, wherever it is cut', () => {
  const idle = [
    { type: 'last-prompt', leafUuid: 'a', sessionId: 'one' },
    { parentUuid: 'a', type: 'progress', data: { type: 'hook_progress' }, sessionId: 'one' },
  ].map((record) => JSON.stringify(record));
  const read = [
    { parentUuid: null, type: 'system', sessionId: 'one' },
    { type: 'queue-operation', sessionId: 'one' },
    { type: 'cost-state', sessionId: 'one', totalCostUSD: 1 },
    { type: 'agent-setting', agentSetting: 'writer', sessionId: 'one' },
    { type: 'api-request-shape', sessionId: 'one', shape: {} },
  ];
  for (const line of idle) {
    expect(seen(parseLineQuickly, line)).toEqual([]);
    for (const next of read)
      for (let at = 0; at <= line.length; at += 1) agrees(line.slice(0, at) + JSON.stringify(next));
  }
});

test('a long row that nests too deeply is refused, whichever shortcut it would take', async () => {
  const nested = `"novel":${'['.repeat(70_000)}${']'.repeat(70_000)},`;
  const shape = { type: 'api-request-shape', sessionId: 'one', shape: { system: [] } };
  const samples = await Promise.all([reply, result, attachment].map((kind) => fc.sample(kind, 3)));
  for (const record of [shape, ...samples.flat()]) {
    const line = JSON.stringify(record);
    agrees(line);
    expect(parsed(line.replace(',', `,${nested}`))).toEqual({ entries: [], damage: 'too-deep' });
  }
});

test('arguments that fill the longest line that is skimmed are read whole', async () => {
  const [record] = await fc.sample(reply, 1);
  const withCommand = (command) => {
    record.message.content = [{ type: 'tool_use', id: 'toolu_1', name: 'Bash', input: { command } }];
    return JSON.stringify(record);
  };
  const room = MAX_SKIMMED_BYTES - Buffer.byteLength(withCommand('→'));
  for (const extra of [0, 1]) {
    const line = withCommand(`${'x'.repeat(room + extra)}→`);
    agrees(line);
    expect(isSkimmed(line)).toBe(extra === 0);
  }
});

test('iterations are left out only where they add nothing', () =>
  holds(
    reply,
    fc.array(fc.tuple(oneOf('message', 'advisor_message'), oneOf(0, 0, 1)), { maxLength: 2 }),
    (record, turns) => {
      const { usage: all } = record.message;
      all.iterations = turns.map(([type, more]) => ({
        input_tokens: all.input_tokens + more,
        output_tokens: all.output_tokens,
        cache_read_input_tokens: all.cache_read_input_tokens,
        cache_creation_input_tokens: all.cache_creation_input_tokens,
        cache_creation: {},
        type,
      }));
      const addsNothing = turns.length === 0 || String(turns) === 'message,0';
      const [{ reply: read }] = parsed(JSON.stringify(record)).entries;
      expect(read.iterations).toHaveLength(addsNothing ? 0 : turns.length);
    },
  ));

test('a result with bytes that are no UTF-8, or raw control characters, is read as the plain parse reads it', () =>
  holds(result, fc.uint8Array({ minLength: 1, maxLength: 6 }), (record, junk) => {
    const [before, ...after] = JSON.stringify(record).split(/(?<=","content":(?:\[\{"type":"text","text":)?")/);
    const bytes = junk.filter((byte) => byte !== 0x5c);
    agrees(Buffer.concat([Buffer.from(before), bytes, Buffer.from(after.join(''))]));
  }));
