import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { namingCommand, planCommand } from '../../src/report/selection.ts';
import { savedTogether, spendStacks } from '../../src/report/views/spend-bars.ts';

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

test('a command takes exactly what is ticked', async () => {
  await fc.assert(
    fc.property(plans, fc.nat(9), (choices, odds) => {
      const chosen = choices.filter(({ luck }) => luck <= odds);
      fc.pre(chosen.length > 0);
      for (const write of [planCommand, namingCommand])
        expect(taken(choices, write({ command: 'cc-tool-audit', choices }, chosen))).toEqual(chosen);
    }),
  );
});

test('one tick changed in a plan of any size gives a command of a few words', async () => {
  await fc.assert(
    fc.property(plans, fc.nat(), (choices, place) => {
      const changed = choices[place % choices.length];
      const chosen = choices.filter((choice) => choice.isStartup !== (choice === changed));
      fc.pre(chosen.length > 0);
      expect(planCommand({ command: 'cc-tool-audit', choices }, chosen).split(' ').length).toBeLessThanOrEqual(12);
    }),
  );
});

const SOURCES = ['startup', 'results', 'replies', 'rebuilds', 'output'];

/** A plan that saves at least its largest change, at most their sum, and less than was spent. */
const priced = fc
  .record({
    kinds: fc.array(fc.constantFrom('deny-tool', 'limit-tools', 'pin-model', 'compact-window'), {
      minLength: 1,
      maxLength: 8,
    }),
    savings: fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 8, maxLength: 8 }),
    amounts: fc.array(fc.integer({ min: 100, max: 900 }), { minLength: 5, maxLength: 5 }),
    overlap: fc.nat(100),
  })
  .map(({ kinds, savings, amounts, overlap }) => {
    const choices = kinds.map((kind, index) => ({
      id: `n${index}`,
      kind,
      isStartup: kind === 'deny-tool',
      savedUsd: savings[index],
    }));
    const own = savings.slice(0, kinds.length);
    const [least, most] = [Math.max(...own), own.reduce((a, b) => a + b)];
    const bySource = SOURCES.map((source, index) => ({
      source,
      usd: amounts[index],
      subagentsUsd: amounts[index] / 4,
    }));
    return { choices, spend: { bySource, savedUsd: most - ((most - least) * overlap) / 100 } };
  });

test('the bars give the replayed figures for no tick, all ticks and one lever, and no source grows', async () => {
  await fc.assert(
    fc.property(priced, fc.nat(255), (data, mask) => {
      const { choices, spend } = data;
      expect(savedTogether(data, [])).toBe(0);
      expect(savedTogether(data, choices)).toBeCloseTo(spend.savedUsd);
      for (const lever of choices.filter(({ isStartup }) => !isStartup))
        expect(savedTogether(data, [lever])).toBeCloseTo(lever.savedUsd);
      const ticked = new Set(choices.filter((_, index) => mask & (1 << index)).map(({ id }) => id));
      const [now, ...others] = spendStacks(data, ticked).bars.map(({ pieces }) =>
        pieces.map(({ width }) => Number.parseFloat(width)),
      );
      for (const widths of others)
        expect(widths.filter((width, index) => !(width >= 0 && width <= now[index] + 0.01))).toEqual([]);
    }),
  );
});
