/* Applied actions in words, a line for each decision that fared alike in all its files. */
import type { Verdict } from '../plan/outcome.ts';
import { ENOUGH_TO_COMPARE } from '../plan/spend-change.ts';
import { groupBy, sum } from '../support/collections.ts';
import { counted, list, usd } from '../support/format.ts';
import type { Finding } from './audit.ts';
import type { FollowUpRow } from './follow-up.ts';

export const NOT_YET_SEEN = 'Applied, not yet seen in a session';

export type Standing = Verdict | 'unseen';
const RESULTS: Record<Standing, string> = {
  hurt: 'Hurt',
  'no effect': 'No effect',
  worked: 'Worked',
  'too early': 'Too early: the sessions since cannot show it',
  unseen: NOT_YET_SEEN,
};

const standingOf = ({ verdict, sessionsSince }: FollowUpRow): Standing =>
  verdict === 'too early' && sessionsSince === 0 ? 'unseen' : verdict;

function spendInWords(row: FollowUpRow): string {
  const { usdPerRequestBefore: before, usdPerRequestPredicted: predicted, usdPerRequestAfter: after } = row;
  const hundred = (amount: number): string => usd(amount * 100);
  const known = [
    before !== null && `${hundred(before)} before`,
    predicted !== null && `${hundred(predicted)} predicted`,
    after !== null && `${hundred(after)} after`,
  ];
  const tooLittle = `too little to tell, below ${ENOUGH_TO_COMPARE.sessions} sessions and ${ENOUGH_TO_COMPARE.requests} requests ${before === null ? 'before' : 'since'}`;
  return [...known, (before === null || after === null) && tooLittle].filter(Boolean).join(', ');
}

export function appliedChanges(rows: readonly FollowUpRow[]) {
  const sizes = groupBy(rows, ({ decision }) => decision);
  return [...groupBy(rows, (row) => `${row.decision} ${standingOf(row)}`).values()].map((alike) => {
    const [first] = alike as [FollowUpRow];
    const isWhole = sizes.get(first.decision)?.length === alike.length;
    return {
      ...first,
      id: alike.length > 1 ? first.decision : first.id,
      /** What to name on the command line. */
      ids: isWhole && alike.length > 1 ? [first.decision] : alike.map(({ id }) => id),
      files: alike.length,
      attempts: sum(alike, ({ attempts }) => attempts),
      standing: standingOf(first),
      result: RESULTS[standingOf(first)],
      spend: spendInWords(first),
    };
  });
}

export function appliedFindings(rows: readonly FollowUpRow[]): Finding[] {
  const hurt = appliedChanges(rows).filter(({ verdict }) => verdict === 'hurt');
  const idle = appliedChanges(rows).filter(({ verdict }) => verdict === 'no effect');
  // Only where it was missed need it come back.
  const missed = groupBy(
    rows.filter(({ attempts, verdict }) => attempts > 0 && verdict !== 'hurt'),
    ({ decision }) => decision,
  );
  return [
    ...hurt.map(
      ({ id, ids, harm, attempts }): Finding => ({
        title: `An applied change hurt: ${id}`,
        evidence: harm ?? '',
        unit: 'faults',
        fault: 'hurt',
        value: attempts,
        impact: 'take it back',
        advice: 'This command takes that one change back, and leaves the others.',
        command: `undo ${ids.join(' ')}`,
      }),
    ),
    ...[...missed].map(([decision, own]): Finding => {
      const attempts = sum(own, (row) => row.attempts);
      return {
        title: `Something tried to use ${own[0]?.target}`,
        evidence: `after ${decision} switched it off`,
        unit: 'faults',
        fault: 'missed-since-removal',
        value: attempts,
        impact: counted(attempts, 'attempt'),
        advice: 'If you need it, this command brings it back. Otherwise find the skill or CLAUDE.md that asks for it.',
        command: `undo ${own.map(({ id }) => id).join(' ')}`,
      };
    }),
    ...idle.slice(0, 1).map(
      (): Finding => ({
        title: 'An applied change had no effect',
        evidence: list(idle.map(({ id }) => id)),
        unit: 'faults',
        fault: 'no-effect',
        value: idle.length,
        impact: counted(idle.length, 'change'),
        advice:
          'The setting may have been taken out, overridden by a stronger file, or be in a file that the client ignores.',
      }),
    ),
  ];
}
