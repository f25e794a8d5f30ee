import { expect, test } from 'vitest';
import { parseModel } from '../../src/catalog/models.ts';
import { conversationOf } from '../../src/ledger/conversation.ts';
import { ledgerOf } from '../../src/ledger/ledger.ts';
import { priced } from '../../src/ledger/priced-request.ts';
import { replay } from '../../src/ledger/replay.ts';

// Opus 5.6 costs, a million tokens: $5 to write, $0.20 to read and $20 of output. Sonnet 5.6 costs half.
const OPUS = parseModel('claude-opus-5-6');

/** Each request reads all that the one before it sent, and writes the rest. */
function growing(contexts, changes = () => ({})) {
  const requests = contexts.map((context, position) => {
    const cacheRead = contexts[position - 1] ?? 0;
    const tokens = { input: 0, output: 0, cacheRead, cacheWrite: context - cacheRead, cacheWrite1h: 0, searches: 0 };
    const facts = { role: 'request', position, at: position, model: OPUS, fast: 0, usOnly: 0, shown: true };
    return priced({ ...tokens, ...facts, ...changes(position) });
  });
  return [conversationOf(1, requests, () => ({ calls: [], additions: [] }))];
}

const LONG = growing([20_000, 200_000, 210_000]);
const inMicros = ({ usd, compactions }) => [Math.round(usd * 1e6), compactions];
const RECORDED = 210_000 * 5 + 220_000 * 0.2;

test('with nothing changed it is the recorded spend', () => {
  expect(inMicros(replay(LONG))).toEqual([RECORDED, 0]);
});

test('a compaction pays for a summary and a refill, and later requests go on from there', () => {
  const compaction = 8000 * 20 + 20_000 * 0.2 + 40_000 * 5;
  const spared = (200_000 - 60_000) * 0.2;
  expect(inMicros(replay(LONG, { compactsAt: () => () => 167_000 }))).toEqual([RECORDED + compaction - spared, 1]);
});

test('saved tokens come off the cached start, and off the write where the cache was cold', () => {
  expect(inMicros(replay(LONG, { savedTokens: () => 1000 }))).toEqual([RECORDED - 1000 * (5 + 0.2 + 0.2), 0]);
});

test('a token that two changes save counts once', () => {
  const both = replay(LONG, { savedTokens: () => 1000, model: () => parseModel('claude-sonnet-5-6') });
  expect(inMicros(both)).toEqual([(RECORDED - 5400) / 2, 0]);
});

test('a request outside the filter costs nothing, but its compaction still shrinks those inside', () => {
  const lastOnly = growing([20_000, 200_000, 210_000], (position) => ({ shown: position === 2 }));
  expect(inMicros(replay(lastOnly, { compactsAt: () => () => 167_000 }))).toEqual([60_000 * 0.2 + 10_000 * 5, 0]);
});

test('growth whose sizes were never recorded is unexplained', () => {
  const { entries } = ledgerOf(growing([20_000, 30_000], () => ({ output: 1000, textChars: null })));
  expect(Object.fromEntries(entries.map(({ source, usd }) => [source, Math.round(usd * 1e6)]))).toEqual({
    startup: 20_000 * 5.2,
    replies: 1000 * 5,
    unexplained: 9000 * 5,
    output: 2000 * 20,
  });
});
