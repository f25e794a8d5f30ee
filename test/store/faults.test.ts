import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeDemoHome } from '../../src/demo/demo-home.ts';
import { IN_MEMORY, withStore } from '../../src/store/database.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { parseLineQuickly } from '../../src/transcript/shortcuts/parse-quickly.ts';
import { CLI, callsOf, Home, TOOLS, totalsOf } from '../support/home.ts';
import { auditStore, ingestHome } from '../support/in-process.ts';

function withSql(file, use) {
  const database = new Sqlite(file);
  try {
    return use(database);
  } finally {
    database.close();
  }
}

function smallHome() {
  const home = new Home();
  home.save(home.session().prompt('Hi').call('Bash').say()).ok('ingest');
  return home.save(home.session({ day: 1 }).prompt('Hi').startup({ tools: TOOLS }).call('Read').say());
}

describe('on a larger history', () => {
  const home = new Home();
  let expected;
  beforeAll(() => {
    writeDemoHome(home.dir, 250);
    expected = totalsOf(home.audit('--db', 'expected.db'));
  });

  test('kills at any moment end in the right totals', async () => {
    for (let delay = 60; delay < 900; delay += 70) {
      const { child, ended } = home.start('ingest', '--db', 'killed.db');
      await Promise.race([setTimeout(delay), ended]);
      child.kill('SIGKILL');
      await ended;
    }
    expect(totalsOf(home.audit('--db', 'killed.db'))).toEqual(expected);
  });

  test('runs at once all succeed and agree', async () => {
    const runs = await Promise.all(
      [['ingest'], ['--json'], ['--json']].map((args) => home.start(...args, '--db', 'shared.db').ended),
    );
    expect(runs.map(({ status, stderr }) => status || stderr.replace(/^Reading.*\n/gm, ''))).toEqual(['', '', '']);
    for (const { stdout } of runs.slice(1)) expect(totalsOf(JSON.parse(stdout))).toEqual(expected);
  });

  const withSmallDisk = (...args) =>
    spawnSync('sh', ['-c', 'trap "" XFSZ; ulimit -f 400; exec "$@"', 'sh', process.execPath, CLI, ...args], {
      env: home.env,
      cwd: home.dir,
      encoding: 'utf8',
    });

  test('a full disk is named, and the next run is right', () => {
    expect(withSmallDisk('ingest', '--db', 'full.db')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Could not write .*full\.db/),
    });
    expect(totalsOf(home.audit('--db', 'full.db'))).toEqual(expected);
  });

  test('a report that cannot be written whole leaves the old one', () => {
    home.write({ 'out.html': 'the old report' });
    const before = Object.keys(home.snapshot());
    expect(withSmallDisk('--db', 'expected.db', '--out', 'out.html')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('out.html'),
    });
    expect(home.read('out.html')).toBe('the old report');
    expect(Object.keys(home.snapshot())).toEqual(before);
  });
});

test('a file may grow, and another vanish, while they are being read', () => {
  const home = new Home();
  const growing = home.session().prompt('Hi').call('Bash').call('Bash').say();
  const vanishing = home.session().prompt('Hi').say();
  home.save(growing, vanishing);
  const more = String(growing.call('Read').say()).slice(statSync(home.fileOf(growing)).size);
  const parse = (line) => {
    if (existsSync(home.fileOf(vanishing))) appendFileSync(home.fileOf(growing), more);
    rmSync(home.fileOf(vanishing), { force: true });
    return parseLineQuickly(line);
  };
  return withStore(IN_MEMORY, async (store) => {
    expect((await ingestHome(store, home, { parse, chunkBytes: 500 })).unreadable).toEqual([]);
    expect(callsOf(await auditStore(store, home, await ingestHome(store, home)))).toEqual({ Bash: 2, Read: 1 });
  });
});

test('only what is new is read', () => {
  const home = new Home();
  const session = home.session().prompt('Hi'.repeat(40_000)).call('Bash').say();
  let lines = 0;
  const parse = (line) => ++lines && parseLineQuickly(line);
  return withStore(IN_MEMORY, async (store) => {
    await ingestHome(store, home.save(session));
    await ingestHome(store, home, { parse });
    expect(lines).toBe(0);
    await ingestHome(store, home.save(session.call('Read')), { parse });
    expect(lines).toBe(2);
  });
});

test.each([
  [
    'is not a database',
    (file) => writeFileSync(file, 'some notes of mine, long enough to fill a header'.repeat(9)),
    /corrupt, or is not a database/,
  ],
  ['has damaged pages', (file) => writeFileSync(file, readFileSync(file).fill(0x5a, 40_000, 60_000)), /corrupt/],
  [
    'is from a newer version',
    (file) => withSql(file, (database) => database.pragma('user_version = 999')),
    /newer version/,
  ],
  [
    "is another program's",
    (file) => withSql(file, (database) => database.pragma('application_id = 7')),
    /another program/,
  ],
])('a database that %s is refused by name and left untouched', (_, spoil, message) => {
  const home = smallHome();
  spoil(home.db);
  const before = readFileSync(home.db);
  const { status, stderr } = home.run();
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).toContain(home.db);
  expect(readFileSync(home.db).equals(before)).toBe(true);
});

test('a migration is all or nothing', async () => {
  const home = smallHome();
  const before = readFileSync(home.db);
  const addTable = (db) => sql`create table added (a)`.execute(db);
  const fail = async (db) => {
    await sql`delete from calls`.execute(db);
    throw new Error('half way');
  };
  await expect(withStore(home.db, async () => {}, [...MIGRATIONS, addTable, fail])).rejects.toThrow('half way');
  expect(readFileSync(home.db).equals(before)).toBe(true);
  const counts = (store) =>
    sql`select (select count(*) from calls) as calls, (select count(*) from added) as added`.execute(store.db);
  expect((await withStore(home.db, counts, [...MIGRATIONS, addTable])).rows).toEqual([{ calls: 1, added: 0 }]);
});

test("an older reader's database gains the new facts of files that still exist, and keeps the rest", () => {
  const home = new Home();
  const [kept, deleted] = [0, 1].map((day) =>
    home.session({ day }).prompt('Hi').call('Bash', {}, { isError: true }).hook('Stop', 'lint', 20),
  );
  home.save(kept, deleted).ok('ingest');
  withSql(home.db, (database) =>
    database.exec(
      'update files set readerVersion = 0; delete from hookRuns; update calls set failure = null, streak = null',
    ),
  );
  rmSync(home.fileOf(deleted));
  expect(home.audit()).toMatchObject({
    coverage: { sessions: 2, toolCalls: 2 },
    hooks: [{ runs: 1 }],
    failures: [{ count: 1 }],
  });
});

test('a long gap since the last ingest is a finding, with the hook and the cron entry', () => {
  const home = smallHome();
  withSql(home.db, (database) =>
    database
      .prepare("update properties set value = ? where name = 'lastIngestAt'")
      .run(String(Date.now() - 26 * 86_400_000)),
  );
  expect(home.audit().findings).toMatchObject([
    { title: 'History is close to being lost', advice: expect.stringMatching(/SessionEnd.*0 12 \* \* \*/) },
  ]);
});

test('the documented views give the same counts', () => {
  const home = new Home();
  writeDemoHome(home.dir, 8);
  const { coverage, usage, hooks } = home.audit();
  const query = (text) => withSql(home.db, (database) => database.prepare(text).pluck().get());
  expect(query('select count(*) from v_calls where time like "2%" and file is not null'.replaceAll('"', "'"))).toBe(
    coverage.toolCalls,
  );
  expect(query('select sum(cache_read) from v_requests')).toBe(usage.cacheRead);
  expect(query("select count(*) from v_hook_runs where outcome = 'failed'")).toBe(
    hooks.find(({ failures }) => failures).failures,
  );
  expect(
    query("select count(*) from v_startup_parts where name = 'Workflow' and chars = 5745 and agent_id is null"),
  ).toBe(8);
});
