import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { agentFile, callsOf, Home } from '../support/home.ts';

const fixture = (name) => fileURLToPath(new URL(`released/format-1/${name}`, import.meta.url));

function releasedHome(hasTranscripts) {
  const home = new Home().write({
    '.claude/agents/loose.md': agentFile('loose'),
    '.claude/settings.json': readFileSync(fixture('settings.json.txt')),
  });
  if (hasTranscripts) cpSync(fixture('transcripts'), home.path('.claude/projects/p'), { recursive: true });
  mkdirSync(path.dirname(home.db), { recursive: true });
  new Sqlite(home.db).exec(readFileSync(fixture('database.sql'), 'utf8').replaceAll('$HOME', home.dir)).close();
  return home;
}

function viewsOf(file) {
  const database = new Sqlite(file);
  const rows = ['v_calls', 'v_requests', 'v_hook_runs', 'v_startup_parts'].map((view) =>
    database.prepare(`select * from ${view} order by 1, 2, 3, 4, 5, 6`).all(),
  );
  database.close();
  return rows;
}

describe.each([true, false])('a database of format 1, with its transcripts: %s', (hasTranscripts) => {
  test('opens whole, and a fork still counts what it copied once', () => {
    const result = releasedHome(hasTranscripts).audit();
    expect(callsOf(result)).toEqual({ Bash: 2, Agent: 2, Edit: 2, Read: 1 });
    expect(result).toMatchObject({
      coverage: { sessions: 2, subagents: 2, requests: 10 },
      usage: { output: 1500 },
      hooks: [{ runs: 1 }],
      failures: [{ tool: 'Bash', cause: 'exit-code', count: 1 }],
    });
  });

  test('keeps what was kept, and can undo what was applied', () => {
    const home = releasedHome(hasTranscripts);
    const waitingIds = () => home.audit().waiting.map(({ id }) => id);
    expect(waitingIds()).not.toContain('pin-model:loose');
    expect(home.audit().followUp).toMatchObject([{ id: 'default-model:subagents', usdPerRequestPredicted: null }]);
    home.ok('undo');
    expect(home.read('.claude/settings.json')).toBe('{\n  "model": "opus"\n}\n');
    home.ok('keep', 'pin-model:loose', '--forget');
    expect(waitingIds()).toContain('pin-model:loose');
  });
});

test('with its transcripts, an upgraded database equals a fresh one, and no longer holds a word of an argument', () => {
  const home = releasedHome(true);
  const dataFolder = path.dirname(home.db);
  const holdsWord = () =>
    readdirSync(dataFolder).some((name) => readFileSync(path.join(dataFolder, name)).includes('barracuda'));
  expect(holdsWord()).toBe(true);
  home.ok('undo');
  home.ok('keep', 'pin-model:loose', '--forget');
  const factsOf = ({ coverage, findings, verdict, answers, ...rest }) => rest;
  expect(factsOf(home.audit())).toEqual(factsOf(home.audit('--db', 'fresh.db')));
  expect(viewsOf(home.db)).toEqual(viewsOf(home.path('fresh.db')));
  expect(holdsWord()).toBe(false);
});

test('without them, its views give the same rows as before, and what it never recorded is unknown', () => {
  const home = releasedHome(false);
  const before = viewsOf(home.db);
  home.ok('ingest');
  expect(viewsOf(home.db)).toEqual(before);
  const database = new Sqlite(home.db);
  expect(database.prepare('select distinct inputChars, pictures, position from calls').raw().all()).toEqual([
    [null, null, null],
  ]);
  database.close();
});

test.each(readdirSync(fixture('transcripts')).filter((name) => name.endsWith('.jsonl')))(
  'a word of an argument is gone from a fork and its origin, though %s is',
  (gone) => {
    const home = releasedHome(true);
    rmSync(home.path(`.claude/projects/p/${gone}`));
    home.ok('ingest');
    expect(readFileSync(home.db).includes('barracuda')).toBe(false);
  },
);
