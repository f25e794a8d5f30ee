import { appendFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { IN_MEMORY, withStore } from '../../src/store/database.ts';
import { DAY, Home } from '../support/home.ts';
import { ingestHome } from '../support/in-process.ts';
import { commandOutput, keepBook, launch, notification, swapLastRows, typedSkill, userRow } from '../support/rows.ts';

/** Each leaves something for a later row to finish. */
const STEPS = [
  (it) => it.say(),
  (it) => it.prompt('Ünïcödé 🙂'),
  (it) => it.wait(3 * DAY).prompt('Back'),
  (it) => it.prompt('/quote').row(commandOutput('Done.')),
  (it) => it.prompt(typedSkill('tidy')).row(userRow('Body', { isMeta: true })),
  (it) => it.call('Skill', { skill: 'pack' }).row(userRow('Body', { isMeta: true })),
  (it) => swapLastRows(it.call('Bash', { command: 'make' }, { result: 'No rule', isError: true })),
  (it) => it.result(it.newId()),
  (it, index) =>
    launch(it, `a${index}`)
      .say()
      .prompt(notification(`a${index}`)),
  (it) => it.row({ type: 'system', subtype: 'compact_boundary' }),
  (it) => it.attach({ type: 'task_reminder', content: [] }),
  (it) => keepBook(it, { type: 'agent-setting', agentSetting: 'boss' }),
];
const TABLES = { requests: 'id', calls: 'id', spawns: 'id', events: 'id', transcripts: 'id', additions: 'position' };

function rowsAfter(bytes, stops) {
  const home = new Home().write({ '.claude/projects/p/s.jsonl': '' });
  return withStore(IN_MEMORY, async (store) => {
    for (const [index, stop] of stops.entries()) {
      appendFileSync(home.path('.claude/projects/p/s.jsonl'), bytes.subarray(stops[index - 1], stop));
      await ingestHome(store, home, { resumableBytes: 0 });
    }
    const rowsOf = ([table, key]) => store.db.selectFrom(table).selectAll().orderBy(key).execute();
    return Promise.all(Object.entries(TABLES).map(rowsOf));
  });
}

test('every stored row is the same, at whichever bytes reading stopped and went on', () => {
  const steps = fc.array(fc.constantFrom(...STEPS), { minLength: 5, maxLength: 25, size: 'max' });
  const property = fc.property(steps, fc.array(fc.nat(99_999), { minLength: 8 }), async (chosen, places) => {
    const session = chosen.reduce((it, step, index) => step(it, index), new Home().session());
    const bytes = Buffer.from(String(session.say()));
    const stops = places.map((place) => place % bytes.length).sort((a, b) => a - b);
    expect(await rowsAfter(bytes, [...stops, bytes.length])).toEqual(await rowsAfter(bytes, [bytes.length]));
  });
  return fc.assert(property, { numRuns: Number(process.env.RUNS ?? 30) });
});
