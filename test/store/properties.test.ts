import { appendFileSync, rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { IN_MEMORY, withStore } from '../../src/store/database.ts';
import { Home, totalsOf } from '../support/home.ts';
import { auditStore, ingestHome, variedHistory } from '../support/in-process.ts';

/** The totals after `steps`, which lays files out and ingests as it likes. */
function totalsAfter(steps) {
  const home = new Home();
  return withStore(IN_MEMORY, async (store) => {
    await steps(home, (options) => ingestHome(store, home, options));
    return totalsOf(await auditStore(store, home, await ingestHome(store, home)));
  });
}

function holds(arbitrary, steps, numRuns = 20) {
  const property = fc.property(fc.nat(900).map(variedHistory), arbitrary, async (files, value) => {
    const expected = await totalsAfter((home) => home.write(files));
    expect(expected.counts[0]).toBe(3);
    expect(await totalsAfter((home, ingest) => steps(home, ingest, files, value))).toEqual(expected);
  });
  return fc.assert(property, { numRuns });
}

test('totals do not depend on the order of reading', () =>
  holds(fc.iterator(fc.nat()), async (home, ingest, files, ranks) => {
    const ranked = Object.entries(files).map((file) => [ranks.next().value, file]);
    for (const [, [name, text]] of ranked.sort(([a], [b]) => a - b)) await ingest(void home.write({ [name]: text }));
  }));

test('totals do not depend on the size of chunks and batches', () =>
  holds(
    fc.record({ chunkBytes: fc.integer({ min: 7, max: 5000 }), batchBytes: fc.integer({ min: 1, max: 20_000 }) }),
    (home, ingest, files, sizes) => {
      home.write(files);
      return ingest(sizes);
    },
  ));

test('totals do not depend on the number of threads', () =>
  holds(
    fc.integer({ min: 2, max: 4 }),
    (home, ingest, files, threads) => {
      home.write(files);
      // Tiny chunks hold this thread back until the others have started.
      return ingest({ threads, chunkBytes: 2 });
    },
    5,
  ));

test('totals do not depend on copies, whole or cut short', () =>
  holds(fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1 }), async (home, ingest, files, copies) => {
    const entries = Object.entries(files);
    for (const [index, [pick, length]] of copies.entries()) {
      const [name, text] = entries[pick % entries.length];
      home.write({
        [name.replace('projects/', `projects/copy-${index}`)]: index % 2 ? text : text.slice(0, length % text.length),
      });
    }
    await ingest();
    home.write(files);
  }));

test('totals do not depend on where ingest stopped and resumed', () =>
  holds(
    fc.tuple(
      fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 6 }),
      fc.constantFrom(0, 2 ** 16, 2 ** 30),
    ),
    async (home, ingest, files, [stops, resumableBytes]) => {
      home.write(Object.fromEntries(Object.keys(files).map((name) => [name, ''])));
      let from = 0;
      for (const to of [...stops.sort((a, b) => a - b), 1]) {
        for (const [name, text] of Object.entries(files)) {
          const bytes = Buffer.from(text);
          appendFileSync(
            home.path(name),
            bytes.subarray(Math.floor(from * bytes.length), Math.floor(to * bytes.length)),
          );
        }
        await ingest({ resumableBytes });
        from = to;
      }
    },
  ));

test('totals stay when the transcripts go', () =>
  holds(
    fc.constant(null),
    async (home, ingest, files) => {
      await ingest(void home.write(files));
      rmSync(home.path('.claude/projects'), { recursive: true });
    },
    3,
  ));
