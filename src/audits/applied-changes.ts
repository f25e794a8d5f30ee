/* Applied actions in words, a line for each decision that fared alike in all its files. */
import type { Verdict } from '../plan/outcome.ts';
import { compareText, sum } from '../support/collections.ts';
import { counted, list } from '../support/format.ts';
import type { Finding } from './audit.ts';
import type { FollowUpRow } from './follow-up.ts';

export const NOT_YET_SEEN = 'Applied, not yet seen in a session';

export type Standing = Verdict | 'unseen';
const RESULTS: Record<Standing, string> = {
  hurt: 'Hurt',
  'no effect': 'No effect',
  worked: 'Worked',
  'too early': 'Too early to tell',
  unseen: NOT_YET_SEEN,
};

const standingOf = ({ verdict, sessionsSince }: FollowUpRow): Standing =>
  verdict === 'too early' && sessionsSince === 0 ? 'unseen' : verdict;

/** A request costs cents, which would hide the difference. */
const per100 = (usdPerRequest: number | null): number | null => (usdPerRequest === null ? null : usdPerRequest * 100);

/** What needs attention first, then the newest, then the largest. */
function byInterest(a: FollowUpRow, b: FollowUpRow): number {
  const order = Object.keys(RESULTS);
  return (
    order.indexOf(standingOf(a)) - order.indexOf(standingOf(b)) ||
    compareText(b.appliedAt, a.appliedAt) ||
    (b.predictedShare ?? 0) - (a.predictedShare ?? 0)
  );
}

export function appliedChanges(rows: readonly FollowUpRow[]) {
  const sizes = Map.groupBy(rows, ({ decision }) => decision);
  return [...Map.groupBy(rows.toSorted(byInterest), (row) => `${row.decision} ${standingOf(row)}`).values()].map(
    (alike) => {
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
        usdBefore: per100(first.usdPerRequestBefore),
        usdPredicted: per100(first.usdPerRequestPredicted),
        usdAfter: per100(first.usdPerRequestAfter),
      };
    },
  );
}

export function appliedFindings(rows: readonly FollowUpRow[]): Finding[] {
  const hurt = appliedChanges(rows).filter(({ verdict }) => verdict === 'hurt');
  const idle = appliedChanges(rows).filter(({ verdict }) => verdict === 'no effect');
  // Only where it was missed need it come back.
  const missed = Map.groupBy(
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
