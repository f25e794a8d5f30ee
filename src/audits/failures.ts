import { callTotals } from '../gather/call-totals.ts';
import { failedCalls } from '../gather/failed-calls.ts';
import { failureStreaks, LONG_STREAK } from '../gather/failure-streaks.ts';
import { sum } from '../support/collections.ts';
import { counted, iso, number, percent } from '../support/format.ts';
import type { FailureCause } from '../transcript/facts.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const MIN_FOR_FINDING = 10;

/** The causes that a user can do something about. */
const REMEDIES: Partial<Record<FailureCause, { title: string; advice: string }>> = {
  'denied-by-rule': {
    title: 'keeps running into a deny rule',
    advice: 'Claude does not see deny rules. Say in CLAUDE.md what to do instead, and it stops trying.',
  },
  'blocked-by-hook': {
    title: 'keeps being blocked by a hook',
    advice: 'Put the hook’s rule into CLAUDE.md, so that Claude follows it at the first try.',
  },
  'unknown-tool': {
    title: 'is called but does not exist',
    advice: 'A skill, agent or CLAUDE.md probably names it. Update that text.',
  },
  'unknown-target': {
    title: 'is asked for something that does not exist',
    advice: 'A skill, agent or CLAUDE.md probably names a skill or agent type that is gone. Update that text.',
  },
};

const gathers = { failedCalls, failureStreaks, callTotals };

function run({ failedCalls: failed, failureStreaks: streaks, callTotals: totals }: Gathered<typeof gathers>) {
  return {
    failures: failed,
    failureTotals: {
      calls: sum(totals, ({ calls }) => calls),
      failed: sum(failed, ({ count }) => count),
      deniedByRule: sum(failed, ({ cause, count }) => (cause === 'denied-by-rule' ? count : 0)),
      longestStreak: failed.reduce((longest, { longestStreak }) => Math.max(longest, longestStreak), 0),
    },
    streaks: streaks.map(({ at, ...streak }) => ({ ...streak, endedAt: iso(at) })),
  };
}

type Data = DataOf<typeof run>;

export const failures: Audit<Data> = {
  id: 'failures',
  question: 'Which calls fail, and why?',
  gathers,
  run,
  answer({ failures: [top], failureTotals: { calls, failed, longestStreak, deniedByRule } }) {
    if (!top)
      return calls === 0
        ? 'No tool was called in this period.'
        : `None of ${counted(calls, 'call')} is recorded as failed.`;
    const sentences = [
      `${number(failed)} of ${counted(calls, 'call')} failed (${percent(failed / calls)}), most often ${top.tool} with “${top.cause}”.`,
      deniedByRule > 0 && `Deny rules blocked ${number(deniedByRule)}.`,
      longestStreak >= LONG_STREAK && `Up to ${number(longestStreak)} failed in a row.`,
    ];
    return sentences.filter(Boolean).join(' ');
  },
  findings: (data) =>
    data.failures.flatMap(({ tool, cause, count: calls, file, line, gone }): Finding[] => {
      const remedy = calls >= MIN_FOR_FINDING ? REMEDIES[cause] : undefined;
      if (!remedy) return [];
      return [
        {
          title: `${tool} ${remedy.title}`,
          evidence: `the client’s errors are of the kind “${cause}”`,
          unit: 'times',
          value: calls,
          impact: counted(calls, 'failed call'),
          advice: remedy.advice,
          locations: { Example: { file, line, gone } },
        },
      ];
    }),
  tables: {
    failures: table({
      caption: 'Failed calls',
      empty: 'No call failed.',
      rows: (data: Data) => data.failures,
      columns: {
        tool: ['Tool', 'text'],
        cause: ['Cause', 'text'],
        count: ['Calls', 'number'],
        file: ['Example', 'path'],
        line: ['Line', 'number'],
      },
    }),
    streaks: table({
      caption: `Streaks of ${LONG_STREAK} or more failures`,
      empty: `No streak reached ${LONG_STREAK} failures.`,
      rows: (data: Data) => data.streaks,
      columns: {
        tool: ['Last tool', 'text'],
        length: ['Length', 'number'],
        cause: ['Last cause', 'text'],
        endedAt: ['Ended', 'time'],
        file: ['File', 'path'],
        line: ['Line', 'number'],
      },
    }),
  },
};
