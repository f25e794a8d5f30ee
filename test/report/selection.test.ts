import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namingCommand, planCommand } from '../../src/report/selection.ts';

const KINDS = { 'deny-tool': true, 'trim-skill': true, 'disable-plugin': true, 'pin-model': false };

/** What `apply` takes, as its documentation has it. */
function taken(choices, command) {
  const [named, except = []] = command.split('--except').map((words) => words.match(/\S+/g));
  const isIn = (words, { id, kind }) => words.includes(id) || words.includes(kind);
  const ids = named.slice(2);
  return choices.filter((choice) => (ids.length > 0 ? isIn(ids, choice) : choice.isStartup) && !isIn(except, choice));
}

const plans = fc
  .array(fc.tuple(fc.constantFrom(...Object.keys(KINDS)), fc.nat(9)), { minLength: 1, maxLength: 60, size: 'max' })
  .map((rows) => rows.map(([kind, luck], index) => ({ id: `${kind}:n${index}`, kind, isStartup: KINDS[kind], luck })));

test('a command takes exactly what is ticked', () => {
  fc.assert(
    fc.property(plans, fc.nat(9), (choices, odds) => {
      const chosen = choices.filter(({ luck }) => luck <= odds);
      fc.pre(chosen.length > 0);
      for (const write of [planCommand, namingCommand])
        expect(taken(choices, write({ command: 'cc-tool-audit', choices }, chosen))).toEqual(chosen);
    }),
  );
});

test('one tick changed in a plan of any size gives a command of a few words', () => {
  fc.assert(
    fc.property(plans, fc.nat(), (choices, place) => {
      const changed = choices[place % choices.length];
      const chosen = choices.filter((choice) => choice.isStartup !== (choice === changed));
      fc.pre(chosen.length > 0);
      expect(planCommand({ command: 'cc-tool-audit', choices }, chosen).split(' ').length).toBeLessThanOrEqual(12);
    }),
  );
});
