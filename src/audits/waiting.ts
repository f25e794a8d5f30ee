import type { Shortfall } from '../plan/enough-history.ts';
import { isStartupAction, kindOf } from '../plan/kinds/index.ts';
import { makePlan } from '../plan/plan.ts';
import { sumKnown } from '../support/collections.ts';
import { counted, list, usd } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';

const gathers = { plan: makePlan };

function run({ plan }: Gathered<typeof gathers>) {
  const rows = plan.waiting.flatMap(({ action, lacks }) =>
    lacks ? { ...action, isStartup: isStartupAction(action), lacks } : [],
  );
  // The plan's own order, by size, settles what cannot be priced.
  return { waiting: rows.sort((a, b) => (b.savedUsd ?? -1) - (a.savedUsd ?? -1)) };
}

type Data = DataOf<typeof run>;
const NONE_WAITING = 'No change is known to be waiting for more history.';

export function inWords({ count, of, days }: Shortfall): string {
  return list([...(count > 0 ? [counted(count, `more ${of}`)] : []), ...(days > 0 ? [counted(days, 'more day')] : [])]);
}

/** What the one that would save most still lacks. */
export function largestLack(waiting: Data['waiting']): string {
  const [largest] = waiting;
  return largest ? inWords(largest.lacks) : '';
}

export const waiting: Audit<Data> = {
  id: 'waiting',
  question: 'What is waiting for more history?',
  isUnfiltered: true,
  gathers,
  run,
  answer({ waiting: rows }) {
    const [largest] = rows;
    if (!largest) return NONE_WAITING;
    const title = `“${kindOf(largest).title(largest.target)}”`;
    const saved = sumKnown(rows, ({ savedUsd }) => savedUsd);
    const worth = saved ? `, and would have saved up to ${usd(saved)} over this period` : '';
    return `${counted(rows.length, 'change is', 'changes are')} waiting${worth}; ${rows.length > 1 ? `the largest, ${title},` : title} needs ${largestLack(rows)}.`;
  },
  tables: {
    waiting: table({
      caption: 'Changes that lack only history',
      empty: NONE_WAITING,
      rows: (data: Data) => data.waiting.map((row) => ({ ...row, needs: inWords(row.lacks) })),
      columns: {
        id: ['Action', 'text'],
        savedTokens: ['Tokens a request', 'number'],
        savedUsd: ['Over the period', 'usd'],
        needs: ['Needs', 'text'],
        evidence: ['So far', 'prose'],
      },
    }),
  },
};
