import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { digest } from '../../src/support/digest.ts';
import { agentFile } from '../support/home.ts';
import { appliedIn, BEFORE, LOCAL, plannedHome, SETTINGS } from './planned-home.ts';

const PROJECT = 'code/my app ü';
const move = (home, from, to) => renameSync(home.path(from), home.path(to));

test.each([
  ['its project has moved', PROJECT, () => {}],
  ['its disk is not mounted', PROJECT, (path) => mkdirSync(path)],
  ['its folder is a link to nowhere', `${PROJECT}/.claude`, (path) => symlinkSync(`${path}-nowhere`, path)],
  ['a file that was there before has moved', SETTINGS, () => {}],
  ['it cannot be read', SETTINGS, (path) => mkdirSync(path)],
])('undo fails and keeps its record while %s', (_, moved, fillIn) => {
  const home = plannedHome();
  const before = home.snapshot();
  home.ok('apply', '--yes');
  move(home, moved, 'aside');
  fillIn(home.path(moved));
  const away = home.snapshot();
  expect(home.run('undo')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('Nothing was changed'),
  });
  expect(home.snapshot()).toEqual(away);
  rmSync(home.path(moved), { recursive: true, force: true });
  move(home, 'aside', moved);
  home.ok('undo');
  expect(home.snapshot()).toEqual(before);
});

test.each([
  [`${PROJECT}/.claude`, []],
  [PROJECT, ['--skip-missing']],
])('with %s deleted, undo %j takes the rest back', (deleted, args) => {
  const home = plannedHome();
  home.ok('apply', '--yes');
  rmSync(home.path(deleted), { recursive: true });
  expect(home.ok('undo', ...args)).toContain(`Found nothing left of ${home.path(LOCAL)}`);
  expect([home.read(SETTINGS), home.ok('undo')]).toEqual([BEFORE, 'Nothing to undo.\n']);
});

test('undo ID takes one action out of any apply, and the rest still end with the old bytes', () => {
  const home = plannedHome();
  rmSync(home.path(SETTINGS));
  const before = home.snapshot();
  home.ok('apply', '--yes', 'deny-tool:Workflow', 'disable-server:idle');
  home.ok('apply', '--yes', 'pin-model:loose', 'limit-tools:loose', 'limit-depth:subagents');
  expect(home.ok('undo', 'deny-tool:Workflow', 'limit-tools:loose')).toContain('Took back');
  expect([Object.keys(JSON.parse(home.read(SETTINGS))), home.read('.claude/agents/loose.md')]).toEqual([
    ['env'],
    agentFile('loose', 'model: sonnet\n'),
  ]);
  expect(appliedIn(home).map((id) => id.split(':')[0])).toEqual(['disable-server', 'limit-depth', 'pin-model']);
  expect(home.run('undo', 'deny-tool:Workflow')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('pin-model:loose'),
  });
  home.ok('undo');
  home.ok('undo', 'disable-server:idle');
  expect([home.snapshot(), home.ok('undo')]).toEqual([before, 'Nothing to undo.\n']);
});

test.each([[[]], [['deny-tool:A', 'deny-agent:b']]])(
  'a record of version 0.1.0 is undone by %j and a bare undo',
  (ids) => {
    const inserted = '"permissions":{"deny":["A","Agent(b)"]}';
    const after = `{"model":"opus",${inserted}}`;
    const home = plannedHome().write({ [SETTINGS]: after });
    const file = home.path(SETTINGS);
    const actionOf = (kind, target) => ({
      id: `${kind}:${target}`,
      kind,
      target,
      file,
      project: null,
      bySwitch: false,
    });
    const editOf = (value, existingDepth) => ({
      path: ['permissions', 'deny'],
      value,
      append: true,
      previous: null,
      existingDepth,
    });
    const record = {
      file,
      ownsFolder: false,
      existed: true,
      afterDigest: digest(after),
      splices: [{ offset: 15, removed: '', inserted: `,${inserted}`, under: '' }],
      edits: [editOf('A', 0), editOf('Agent(b)', 2)],
    };
    home.ok('ingest');
    new Sqlite(home.db)
      .prepare('insert into applies (appliedAt, actions, files) values (1, ?, ?)')
      .run(JSON.stringify([actionOf('deny-tool', 'A'), actionOf('deny-agent', 'b')]), JSON.stringify([record]));
    const texts = ids.map((id) => home.ok('undo', id) && home.read(SETTINGS));
    home.ok('undo');
    expect([...texts.slice(0, 1), home.read(SETTINGS)]).toEqual([
      ...ids.slice(0, 1).map(() => after.replace('"A",', '')),
      '{"model":"opus"}',
    ]);
  },
);

/** Ends the process as it is about to take its nth step with a settings file, or just after that step. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
const step = () => --left === 0 && process.kill(process.pid, 'SIGKILL');
for (const name of ['renameSync', 'rmSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    const isOurs = /settings[\\w.]*json$/.test(args[name === 'rmSync' ? 0 : 1]);
    if (isOurs) step();
    real(...args);
    if (isOurs) step();
  };
}`;

test.each(['apply', 'undo'].flatMap((command) => [1, 2, 3, 4].map((step) => [command, step])))(
  '%s that is killed at step %i leaves no copy, and a record that agrees with the files',
  (command, step) => {
    const home = plannedHome().write({ 'killer.cjs': KILLER });
    const before = home.snapshot();
    if (command === 'undo') home.ok('apply', '--yes');
    const { env } = home;
    home.env = { ...env, KILL_AT: String(step), NODE_OPTIONS: `--require "${home.path('killer.cjs')}"` };
    expect(home.run(...(command === 'undo' ? ['undo'] : ['apply', '--yes'])).signal).toBe('SIGKILL');
    home.env = env;
    const applied = appliedIn(home).map((id) => id.split(':')[0]);
    const files = home.snapshot();
    expect(applied).toEqual([
      ...(files[SETTINGS].includes('Workflow') ? ['deny-tool'] : []),
      ...(LOCAL in files ? ['disable-server'] : []),
    ]);
    expect(Object.keys(files).filter((name) => name.endsWith('.tmp'))).toEqual([]);
    home.ok('undo');
    expect([home.snapshot(), home.ok('undo')]).toEqual([before, 'Nothing to undo.\n']);
  },
);

test('a new folder in the place of a project that has moved is not taken for it', () => {
  const home = plannedHome();
  home.ok('apply', '--yes');
  renameSync(home.path(PROJECT), home.path('moved'));
  expect(home.write({ [`${PROJECT}/README`]: 'A new clone.' }).run('undo')).toMatchObject({ status: 1 });
});
