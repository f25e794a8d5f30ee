import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { IN_MEMORY, withStore } from '../../src/store/database.ts';
import { bill, billCall, total } from '../support/billing.ts';
import { forkOf, Home } from '../support/home.ts';
import { auditStore, ingestHome } from '../support/in-process.ts';

/** Dollars a million tokens: input, output, cache read. */
const PRICES = { 'claude-opus-5-6': [4, 20, 0.2], 'claude-sonnet-4-6': [3, 15, 0.3], 'in-house-model': null };

const step = fc.record({
  model: fc.constantFrom('claude-opus-5-6', 'claude-opus-5-6', ...Object.keys(PRICES)),
  before: fc.constantFrom('nothing', 'prompt', 'attachment', 'pause', 'compaction'),
  growth: fc.oneof(
    { weight: 4, arbitrary: fc.nat(90_000) },
    { weight: 1, arbitrary: fc.integer({ min: -60_000, max: 0 }) },
  ),
  cachedShare: fc.constantFrom(0, 0.4, 1, 1, 1),
  hour: fc.boolean(),
  input: fc.nat(5),
  output: fc.nat(3000),
  result: fc.option(fc.nat(6000)),
});
const steps = fc.array(step, { minLength: 1, maxLength: 12 });
const history = fc.array(fc.record({ own: steps, fork: fc.option(steps), subagent: fc.option(steps) }), {
  minLength: 1,
  maxLength: 3,
});

/** Writes the steps, and gives the context that they end at and what they cost by the price list. */
function play(session, played, context = 0) {
  let usd = 0;
  for (const { model, before, growth, cachedShare, hour, input, output, result } of played) {
    if (before === 'prompt') session.prompt('Go on with it.');
    if (before === 'attachment') session.attach({ type: 'edited_text_file', snippet: 'x'.repeat(300) });
    if (before === 'pause') session.wait(7_200_000);
    if (before === 'compaction') session.compact(500);
    const cached = Math.max(10, before === 'compaction' ? Math.abs(growth) : context + growth);
    const read = Math.floor(Math.min(context, cached) * cachedShare);
    const usage = { read, written: cached - read, hour, input, output };
    if (result === null) bill(session, usage, { model });
    else billCall(session, usage, 'Read', 'x'.repeat(result), { model });
    context = cached;
    const [base, out, cheap] = PRICES[model] ?? [0, 0, 0];
    usd += (base * (input + usage.written * (hour ? 2 : 1.25)) + cheap * read + out * output) / 1e6;
  }
  return { usd, context };
}

function layOut(home, sessions) {
  let usd = 0;
  for (const [day, { own, fork, subagent }] of sessions.entries()) {
    const main = home.session({ day }).prompt('Start.');
    const played = play(main, own);
    usd += played.usd;
    if (fork) {
      const copy = forkOf(main, `${main.setting.sessionId}-fork`).prompt('Another way.');
      usd += play(copy, fork, played.context).usd;
      home.save(copy);
    }
    if (subagent) {
      const child = home.session({ ...main.setting, agentId: `a${day}` }).prompt('One part.');
      usd += play(child, subagent).usd;
      home.save(child);
    }
    home.save(main);
  }
  return usd;
}

test('every split of the spend adds up to the price of the requests', () =>
  fc.assert(
    fc.property(history, async (sessions) => {
      const home = new Home();
      const usd = layOut(home, sessions);
      const result = await withStore(IN_MEMORY, async (store) =>
        auditStore(store, home, await ingestHome(store, home)),
      );
      const { spend } = result;
      expect(spend.usd ?? 0).toBeCloseTo(usd, 9);
      for (const rows of [spend.bySource, spend.byName, spend.byModel, spend.byDay, result.sessions, result.models])
        expect(total(rows)).toBeCloseTo(usd, 9);
      // Names are charged layer by layer and sources request by request, so each checks the other.
      for (const { source, usd: spent } of spend.bySource)
        expect(total(spend.byName.filter((row) => row.source === source))).toBeCloseTo(spent, 9);
      expect(total(spend.rebuilds)).toBeCloseTo(total(spend.bySource.filter(({ source }) => source === 'rebuilds')), 9);
      for (const { usd: replayed, compactions } of spend.replay)
        if (compactions === 0 && !sessions.some(({ fork }) => fork)) expect(replayed ?? 0).toBeCloseTo(usd, 9);
      for (const { main } of result.dearSessions.filter((session) => session.main)) {
        const { requests, series } = main.curve;
        const heights = requests.map((_, point) => series.reduce((sum, { tokens }) => sum + tokens[point], 0));
        expect(Math.abs(Math.max(...heights) - main.peakTokens)).toBeLessThan(series.length);
      }
    }),
    { numRuns: 40 },
  ));
