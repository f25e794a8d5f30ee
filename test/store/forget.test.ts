import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { forkOf, Home, MODELS } from '../support/home.ts';

test("forget leaves another project's session whose subagent worked there, and a fork's copy of its history", () => {
  const home = new Home();
  const old = home.session({ project: 'old' }).prompt('Hi').call('Bash').say();
  const visitor = home.session({ project: 'shop' }).prompt('Hi');
  const child = visitor.delegate({}, MODELS.haiku, (run) => run.call('Read'));
  const fork = forkOf(old, 'fork').prompt('More').say();
  for (const row of child.rows) row.cwd = home.path('code/old');
  for (const row of fork.rows) row.cwd = home.path('code/blog');
  home.save(old, visitor, child, fork).ok('forget', 'old', '--yes');
  const { coverage, sessions } = home.audit();
  expect(coverage).toMatchObject({ sessions: 2, subagents: 1, toolCalls: 3, requests: 6 });
  expect(sessions.map(({ project }) => path.basename(project)).sort()).toEqual(['blog', 'shop']);
});

test('forget leaves the project in no file of the data folder', () => {
  const home = new Home().days(1, {});
  home
    .days(1, { instructions: { [home.path('code/swordfish/CLAUDE.md')]: 50 } }, undefined, { project: 'swordfish' })
    .ok();
  const folder = path.dirname(home.db);
  const naming = () =>
    readdirSync(folder).filter((name) => readFileSync(path.join(folder, name)).includes('swordfish'));
  expect(naming()).toEqual(['audit.db', 'report.html']);
  home.ok('forget', 'swordfish', '--yes');
  expect(naming()).toEqual([]);
});

test('forget takes along the files that hold no conversation, stores one that becomes a session, and names subfolders', () => {
  const home = new Home().days(1, {}).days(1, {}, undefined, { project: 'swordfish' });
  const starting = home.session({ project: 'swordfish' });
  starting.rows.push({ type: 'queue-operation', operation: 'dequeue', sessionId: starting.setting.sessionId });
  home.save(starting).write({ [`.claude/projects/${path.dirname(starting.path)}/a.jsonl`]: '{"type":"summary"}\n' });
  home.ok('forget', 'swordfish', '--yes');
  home.ok();
  expect(readFileSync(home.db).includes('swordfish')).toBe(false);

  home.save(starting.prompt('Hi').say()).days(1, {}, undefined, { project: 'api/web' });
  expect(home.audit().coverage.sessions).toBe(3);
  expect(home.ok('forget', 'api', '--yes')).toContain(`stay: ${home.path('code/api/web')}.`);
});

test('forget takes no empty name for the current folder', () => {
  const home = new Home();
  home.save(home.session({ cwd: home.dir }).prompt('Hi').say());
  expect([home.run('forget', '', '--yes').status, home.audit().coverage.sessions]).toEqual([2, 1]);
});

test('forget takes the folder’s name from another project’s subagent that worked there', () => {
  const home = new Home().days(1, {}, undefined, { project: 'swordfish' });
  const visitor = home.session().prompt('Hi');
  const instructions = { [home.path('code/swordfish/CLAUDE.md')]: 70_000 };
  const child = visitor.delegate({}, MODELS.haiku, (run) => run.startup({ instructions }));
  for (const row of child.rows) row.cwd = home.path('code/swordfish');
  home.save(visitor, child).ok('forget', 'swordfish', '--yes');
  expect([readFileSync(home.db).includes('swordfish'), home.audit().coverage.subagents]).toEqual([false, 1]);
});
