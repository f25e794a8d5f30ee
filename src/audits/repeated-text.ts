import type { Evidence, Inquiry } from '../evidence/evidence.ts';
import { ledger } from '../evidence/ledger.ts';
import { startupCosts } from '../evidence/startup-costs.ts';
import { byLoadout, type Loadout } from '../evidence/transcript.ts';
import { type Repeat, repeatedInstructions } from '../setup/faults/instructions.ts';
import { memoize, ranked, ratio, sum } from '../support/collections.ts';
import { counted, usd } from '../support/format.ts';
import { priceImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';
import { isWorthTelling } from './spend/wording.ts';

const instructionsOf = ({ parts }: Loadout) => parts.filter(({ kind, late }) => kind === 'instructions' && !late);

/** What the files that each startup loaded repeat of one another today. */
async function repeats({ history }: Inquiry) {
  const repeatsIn = memoize((files: string) => repeatedInstructions(JSON.parse(files)));
  const loadouts = [...byLoadout(history.shown.transcripts).keys()].filter((one) => instructionsOf(one).length > 1);
  return new Map(loadouts.map((one) => [one, repeatsIn(JSON.stringify(instructionsOf(one).map(({ name }) => name)))]));
}

const gathers = { ledger, repeats };

function run({ ledger: books, repeats: repeatsOf }: Gathered<typeof gathers>, { history }: Evidence) {
  const repeating = books.shown.filter(({ transcript }) => repeatsOf.get(transcript.loadout)?.length);
  const paid = startupCosts(repeating).flatMap(({ loadout, usdOf }) =>
    (repeatsOf.get(loadout) ?? []).map((repeat) => {
      const part = instructionsOf(loadout).find(({ name }) => name === repeat.file);
      // It may have been shorter then.
      return { repeat, usd: part ? usdOf(part, Math.min(part.chars, repeat.chars)) : 0 };
    }),
  );
  const pairOf = ({ file, sameAs }: Repeat): string => JSON.stringify([file, sameAs]);
  const paidFor = Map.groupBy(paid, ({ repeat }) => pairOf(repeat));
  const pairs = new Map([...repeatsOf.values()].flat().map((repeat) => [pairOf(repeat), repeat]));
  const rows = [...pairs].map(([pair, repeat]) => ({
    ...repeat,
    usd: sum(paidFor.get(pair) ?? [], (one) => one.usd) || null,
  }));
  return {
    repeatedText: {
      isRecorded: history.shown.transcripts.some(({ loadout }) => loadout.kinds.has('instructions')),
      share: ratio(
        sum(rows, (row) => row.usd),
        books.usd ?? 0,
      ),
      files: ranked(
        rows,
        (row) => row.usd,
        ({ file }) => file,
      ),
    },
  };
}

type Data = DataOf<typeof run>;

function findings({ repeatedText: { files, share } }: Data): Finding[] {
  const [dearest] = files;
  if (!dearest || !isWorthTelling(share)) return [];
  const savedUsd = sum(files, (row) => row.usd);
  const others = files.length > 1 ? `, and ${counted(files.length - 1, 'more pair')}` : '';
  return [
    {
      title: 'The same instructions are loaded twice',
      evidence: `${counted(dearest.chars, 'character')} in two files${others}`,
      unit: 'usd',
      value: savedUsd,
      impact: priceImpact(savedUsd),
      advice:
        'Keep the text in one of the files. Take care if they have different readers: your own file does not reach your team, and a project’s does not reach your other projects.',
      locations: { Repeated: { file: dearest.file }, 'Already in': { file: dearest.sameAs } },
    },
  ];
}

const NONE = 'No loaded file of instructions repeats another, as far as they are still on disk.';

export const repeatedText: Audit<Data> = {
  id: 'repeated-text',
  question: 'Are any instructions loaded twice?',
  gathers,
  run,
  answer({ repeatedText: { files, isRecorded } }) {
    if (!isRecorded) return 'No session of this period records the instructions that it loaded.';
    if (files.length === 0) return NONE;
    const spent = sum(files, (row) => row.usd);
    return `${counted(files.length, 'pair of files shares', 'pairs of files share')} text${spent > 0 ? `, which cost ${usd(spent)} to send twice` : ''}.`;
  },
  findings,
  tables: {
    repeatedText: table({
      caption: 'Text that is sent twice',
      empty: NONE,
      rows: (data: Data) => data.repeatedText.files,
      columns: {
        file: ['File', 'path'],
        sameAs: ['Repeats', 'path'],
        chars: ['Characters', 'number'],
        usd: ['List price', 'usd'],
      },
    }),
  },
};
