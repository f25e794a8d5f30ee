import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { withStore } from '../../src/store/database.ts';
import { parseLine } from '../../src/transcript/records.ts';
import { callsOf, Home } from '../support/home.ts';
import { ingestHome } from '../support/in-process.ts';

const fixture = (name) => readFileSync(new URL(`released/${name}`, import.meta.url), 'utf8');

test('a database of format 1 opens whole, and reading goes on where it stopped: between a call and its result', async () => {
  const home = new Home().write({ '.claude/projects/p/open.jsonl': fixture('open.jsonl') });
  mkdirSync(path.dirname(home.db), { recursive: true });
  new Sqlite(home.db).exec(fixture('format-1.sql').replaceAll('$HOME', home.dir)).close();

  let lines = 0;
  await withStore(home.db, (store) => ingestHome(store, home, { parse: (line) => ++lines && parseLine(line) }));
  expect(lines).toBe(4);

  const result = home.audit();
  expect(callsOf(result)).toEqual({ Bash: 2, Read: 1, Edit: 1 });
  expect(result).toMatchObject({
    coverage: { sessions: 2, requests: 6 },
    usage: { output: 900 },
    hooks: [{ runs: 1 }],
    failures: [{ tool: 'Bash', cause: 'exit-code', count: 1 }],
    skills: [{ name: 'review', loadedSessions: 2 }],
  });
  expect(result.heavyPrograms.map(({ name, results }) => [name, results])).toEqual([
    ['git', 1],
    ['npm', 1],
  ]);
});
