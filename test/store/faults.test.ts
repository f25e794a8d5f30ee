import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeDemoHome } from '../../src/demo/demo-home.ts';
import { IN_MEMORY, withStore } from '../../src/store/database.ts';
import { UPGRADES } from '../../src/store/formats.ts';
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
  const withUpgrade = (script, use) => withStore(home.db, use, [...UPGRADES, script]);
  await expect(
    withUpgrade('create table added (a); delete from calls; select halfWay', async () => {}),
  ).rejects.toThrow('halfWay');
  expect(readFileSync(home.db).equals(before)).toBe(true);
  const counts = (store) =>
    sql`select (select count(*) from calls) as calls, (select count(*) from added) as added`.execute(store.db);
  expect((await withUpgrade('create table added (a)', counts)).rows).toEqual([{ calls: 1, added: 0 }]);
});

test('a better reader adds, lowers and removes facts whose lines still exist, and leaves the rest', () => {
  const home = new Home();
  const [whole, shortened, deleted] = [0, 1, 2].map((day) =>
    home
      .session({ day })
      .prompt('Hi')
      .call('Bash', { command: 'make' })
      .hook('Stop', 'lint', 20)
      .call('Bash', { command: 'make' }),
  );
  home.save(whole, shortened, deleted).ok('ingest');
  withSql(home.db, (database) =>
    database.exec(`
      delete from hookRuns;
      update requests set output = 1000;
      update calls set target = 'wrong';
      insert into events select 'sleep ' || id, transcriptId, at, 'sleep', null, null, 0, fileId, line, 0 from calls;
      ${['files', 'transcripts', 'requests', 'calls'].map((table) => `update ${table} set readerVersion = 0`).join(';')}`),
  );
  rmSync(home.fileOf(deleted));
  shortened.rows.splice(-2);
  const { coverage, usage, hooks, habits } = home.save(shortened).audit();
  expect([coverage.toolCalls, usage.output, hooks[0].runs, habits[0].times]).toEqual([6, 3 * 150 + 3 * 1000, 2, 3]);
  const targets = withSql(home.db, (database) =>
    database.prepare('select target from v_calls order by time').pluck().all(),
  );
  expect(targets).toEqual(['make', 'make', 'make', 'wrong', 'wrong', 'wrong']);
});

test('a reader that holds the database open does not hold up an ingest', () => {
  const home = smallHome();
  withSql(home.db, (database) => {
    const sessions = database.prepare('select count(*) from transcripts').pluck();
    database.exec('begin');
    expect(sessions.get()).toBe(1);
    expect(spawnSync(process.execPath, [CLI, 'ingest'], { env: home.env, timeout: 60_000 }).status).toBe(0);
    database.exec('commit');
    expect(sessions.get()).toBe(2);
  });
});

test.each([
  [10, []],
  [26, ['History is close to being lost']],
  [40, ['History may have been lost']],
])('a gap of %d days between ingests gives %j, also when a hook has ended it', (days, titles) => {
  const home = smallHome();
  const last = String(Date.now() - days * 86_400_000 - 60_000);
  withSql(home.db, (database) =>
    database.prepare("update properties set value = ? where name = 'lastIngestAt'").run(last),
  );
  home.ok('ingest');
  expect(
    home
      .audit()
      .findings.filter(({ section }) => section === 'coverage')
      .map(({ title }) => title),
  ).toEqual(titles);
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
