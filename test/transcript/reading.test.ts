import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lineOf } from '../../src/transcript/lines.ts';
import { readTranscript } from '../../src/transcript/read-transcript.ts';
import { parseLine } from '../../src/transcript/records.ts';
import { parseLineQuickly } from '../../src/transcript/shortcuts/parse-quickly.ts';
import { Home } from '../support/home.ts';
import { variedHistory } from '../support/in-process.ts';

const home = new Home();
const BOOKKEEPING = [
  {
    type: 'api-request-blob',
    sessionId: 's',
    message: { role: 'assistant', content: [{ type: 'tool_use', id: 'copied', name: 'Bash' }] },
  },
  { type: 'queue-operation', timestamp: '2026-01-01T00:00:00.000Z', sessionId: 's' },
  { parentUuid: 'p', isSidechain: false, type: 'progress', data: { type: 'hook_progress' }, uuid: 'u', sessionId: 's' },
];

function read(text, parse = parseLineQuickly) {
  home.write({ 'file.jsonl': text });
  const options = { chunk: Buffer.alloc(2 ** 16), batchBytes: 2 ** 30, resumableBytes: 0, parse };
  const [{ checkpoint, ...batch }] = readTranscript(
    { path: home.path('file.jsonl'), hasMeta: false, checkpoint: null },
    options,
  );
  return batch;
}

const lines = fc.nat(400).map((seed) =>
  Object.values(variedHistory(seed))
    .slice(0, 2)
    .join('')
    .trim()
    .split('\n')
    .flatMap((line, index) => (index % 5 === 2 ? [JSON.stringify(BOOKKEEPING[index % 3]), line] : line)),
);
const reorder = (arrange) => (line) =>
  JSON.stringify(JSON.parse(line), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(arrange(Object.entries(value))) : value,
  );
const REWRITES = {
  clean: (line) => line,
  crlf: (line) => `${line}\r`,
  spaced: (line) => JSON.stringify(JSON.parse(line), null, 1).replace(/\n */g, ' '),
  escaped: (line) =>
    line.replace(/[^ -~]|\//g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`),
  sorted: reorder((entries) => entries.sort()),
  reversed: reorder((entries) => entries.reverse()),
  rotated: reorder((entries) => [...entries.slice(0, -4), ...entries.slice(-4).reverse()]),
};

describe('the shortcuts', () => {
  test('give what the plain parse of the clean file gives, however it was rewritten', async () => {
    await fc.assert(
      fc.property(lines, fc.array(fc.constantFrom(...Object.values(REWRITES)), { minLength: 1 }), (clean, rewrites) => {
        const rewritten = clean.map((line, index) => rewrites[index % rewrites.length](line));
        expect(read(`${rewritten.join('\n')}\n`)).toEqual(read(`${clean.join('\n')}\n`, parseLine));
      }),
    );
  });

  test('give what the plain parse gives when records are cut and run together', async () => {
    await fc.assert(
      fc.property(
        lines,
        fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { minLength: 5, maxLength: 40 }),
        (clean, cuts) => {
          const parts = clean.map((line) => `${line}\n`);
          for (const [index, at, fromEnd] of cuts) {
            const line = clean[index % (clean.length - 1)];
            parts[index % (clean.length - 1)] = line.slice(0, fromEnd ? line.length - (at % 400) : at % line.length);
          }
          // A broken row that could hold no facts is no loss, and goes unnoticed.
          const { damage: _quick, ...quick } = read(parts.join(''));
          const { damage: _plain, ...plain } = read(parts.join(''), parseLine);
          expect(quick).toEqual(plain);
        },
      ),
    );
  });
});

test.each([
  ["a hook's record", ',"hookName"'],
  ["a shell call's arguments", ',"timeout"'],
])('damage in %s, which is parsed late, is reported all the same', (_, field) => {
  const session = home.session().prompt('Hi').hook('Stop', 'lint', 20).call('Bash', { command: 'ls', timeout: 9 });
  const garbled = String(session).replace(field, field.replace(',', ':'));
  const [quick, plain] = [read(garbled), read(garbled, parseLine)];
  expect(plain.damage).toHaveLength(1);
  expect(quick.damage).toEqual(plain.damage);
  for (const table of ['hookRuns', 'calls'])
    expect(quick.transcripts[0].facts[table]).toHaveLength(plain.transcripts[0].facts[table].length);
});

describe('fuzzing', () => {
  test('an intact record is never lost, whatever shares its line', async () => {
    const junk = (all) =>
      fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.constant('\0\0\0'),
        fc.tuple(fc.constantFrom(...all), fc.nat()).map(([line, at]) => line.slice(0, at % line.length)),
      );
    const cases = lines.chain((all) =>
      fc.tuple(
        junk(all),
        fc.constantFrom(...all.filter((line) => line.includes('"assistant"}') || line.includes('"requestId"'))),
        junk(all),
      ),
    );
    await fc.assert(
      fc.property(cases, ([before, intact, after]) => {
        const { uuid } = JSON.parse(intact);
        const { entries } = parseLineQuickly(lineOf(Buffer.from(before + intact + after)));
        expect(entries.map((entry) => entry.uuid)).toContain(uuid);
      }),
      { numRuns: 300 },
    );
  });

  test('a field of the wrong type spoils no other record', async () => {
    const intact = home.session().prompt('Hi').call('Intact').say();
    await fc.assert(
      fc.property(
        lines,
        fc.array(fc.jsonValue({ maxDepth: 2 }), { minLength: 1 }),
        fc.integer({ min: 3, max: 23 }),
        (clean, values, every) => {
          let seen = 0;
          const spoilt = clean.map((line) =>
            JSON.stringify(
              JSON.parse(line, (key, value) => (key && ++seen % every === 0 ? values[seen % values.length] : value)),
            ),
          );
          const { transcripts, damage } = read(`${spoilt.join('\n')}\n${intact}`);
          expect(transcripts.flatMap(({ facts }) => facts.calls).map(({ tool }) => tool)).toContain('Intact');
          expect(damage).toEqual([]);
        },
      ),
    );
  });
});
