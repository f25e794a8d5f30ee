import { appendFileSync, renameSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callsOf, Home, TOOLS, totalsOf } from '../support/home.ts';
import { storedRows } from '../support/rows.ts';

const FILE = '.claude/projects/p/s.jsonl';

/** A session's lines: a prompt, then a call and a result for each tool. */
function linesFor(home, ...tools) {
  const session = home.session().prompt('Hi');
  for (const tool of tools) session.call(tool);
  return String(session).trim().split('\n');
}

test('a 15 MB line between two good ones is read', () => {
  const home = new Home();
  const result = home
    .save(
      home
        .session()
        .prompt('Hi')
        .call('Read', {}, { result: 'x'.repeat(7_500_000) })
        .call('Bash'),
    )
    .audit();
  expect([callsOf(result), result.losses]).toEqual([{ Read: 1, Bash: 1 }, []]);
  expect(storedRows(home, 'select max(resultChars) from calls')).toEqual([[7_500_000]]);
});

test('in a 4 GB file, a line above 128 MiB or absurdly nested is skipped under a memory cap and reported', () => {
  const home = new Home();
  const [prompt, first, , second] = linesFor(home, 'Bash', 'Read');
  home.write({ [FILE]: `${prompt}\n${first}\n` });
  // A hole takes no disk space, and puts the lines after it beyond 32-bit offsets.
  truncateSync(home.path(FILE), 2 ** 32);
  appendFileSync(home.path(FILE), `\n{"type":"user","a":${'['.repeat(5e6)}${']'.repeat(5e6)}}\n${second}\n`);
  home.env.NODE_OPTIONS = '--max-old-space-size=64';
  const result = home.audit();
  expect(callsOf(result)).toEqual({ Bash: 1, Read: 1 });
  expect(result.losses).toMatchObject([
    { file: home.path(FILE), line: 3, kind: 'too-long' },
    { file: home.path(FILE), line: 4, kind: 'too-deep' },
  ]);
});

test('whole records on damaged lines are kept, and the damage is counted', () => {
  const home = new Home();
  const [prompt, a, aResult, b, bResult, c, , d] = linesFor(home, 'A', 'B', 'C', 'D');
  const result = home
    .write({ [FILE]: `${prompt}\n${aResult.slice(0, 150)}${a}\n${b}${c}\n\0\0\0\0${d}\n${bResult}\n` })
    .audit();
  expect([callsOf(result), result.coverage.damagedLines]).toEqual([{ A: 1, B: 1, C: 1, D: 1 }, 3]);
});

test('an unfinished last line waits for the next run, and a finished one needs no newline', () => {
  const home = new Home();
  const [prompt, a, aResult, b] = linesFor(home, 'A', 'B');
  expect(home.write({ [FILE]: `${prompt}\n${a}\n${aResult}\n${b.slice(0, 90)}` }).audit()).toMatchObject({
    coverage: { toolCalls: 1, damagedLines: 0 },
    losses: [{ kind: 'unfinished', line: 4 }],
  });
  appendFileSync(home.path(FILE), b.slice(90));
  expect(home.audit()).toMatchObject({ coverage: { toolCalls: 2 }, losses: [] });
  appendFileSync(home.path(FILE), '\nbroken\n');
  expect(home.audit().losses).toMatchObject([{ kind: 'damaged', line: 5 }]);
});

test('a last line that stops after a nested object is still unfinished', () => {
  const home = new Home();
  const text = String(
    home
      .session()
      .prompt('Hi')
      .call('Click', { action: { type: 'click', sessionId: 'x' } }),
  );
  home.write({ [FILE]: text.slice(0, text.indexOf('"x"}') + 4) }).ok('ingest');
  expect(home.write({ [FILE]: text }).audit()).toMatchObject({ coverage: { toolCalls: 1 }, losses: [] });
});

test('the damage in a file that has moved is counted once', () => {
  const home = new Home();
  home.write({ [FILE]: `broken\n${linesFor(home, 'A').join('\n')}\n` }).ok('ingest');
  renameSync(home.path(FILE), home.path('.claude/projects/moved.jsonl'));
  expect(home.audit().losses).toMatchObject([
    { file: home.path('.claude/projects/moved.jsonl'), line: 1, kind: 'damaged' },
  ]);
});

test('U+2028 does not end a record, and a lone surrogate comes out as valid text', () => {
  const home = new Home();
  const result = home.save(home.session().prompt('a\u2028b').call('lone\ud800').call('line\u2028')).audit();
  expect([callsOf(result), result.losses]).toEqual([{ 'lone\ufffd': 1, 'line\u2028': 1 }, []]);
});

test('a byte order mark, CRLF, spaces and another key order change nothing', () => {
  const home = new Home();
  const session = home
    .session()
    .prompt('Hi')
    .startup({ tools: TOOLS, skills: { one: 50 } })
    .call('Bash', { command: 'ls' }, { isError: true })
    .hook('Stop', 'x', 5);
  const clean = totalsOf(home.save(session).audit('--db', 'clean.db'));
  const resaved = session.rows.map((row) =>
    JSON.stringify(Object.fromEntries(Object.entries(row).reverse()), null, 1).replace(/\n */g, ' '),
  );
  const result = home.write({ [`.claude/projects/${session.path}`]: `\uFEFF${resaved.join('\r\n')}\r\n` }).audit();
  expect([totalsOf(result), result.losses]).toEqual([clean, []]);
});

test('a record type, field or tool that did not exist before is never fatal', () => {
  const home = new Home();
  const session = home
    .session()
    .prompt('Hi')
    .row({ type: 'hologram', message: 7 })
    .attach({ type: 'constructor' })
    .call('Teleport', {}, { fields: { novel: [1] } })
    .call('__proto__');
  const result = home.save(session).audit('--out', 'r.html');
  expect([result.tools.slice(0, 2).map(({ name }) => name), result.losses]).toEqual([['Teleport', '__proto__'], []]);
});

test('a hostile name stays text in the terminal, in JSON and in SQL', () => {
  const name = 'x\u001b[2J\u009b31m\n\u202e\'"); drop table calls; --';
  const home = new Home().days(
    20,
    { tools: TOOLS },
    (session) => session.call(name, {}, { isError: true, result: 'No such tool available' }),
    { project: name },
  );
  const outputs = [home.ok(), home.ok('--json'), home.ok('query', 'tools'), home.run('--project', 'none').stderr];
  for (const output of outputs) expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(outputs[0]).toContain('x\\u001b[2J');
  expect(callsOf(JSON.parse(outputs[1]))).toEqual({ [name]: 20 });
});
