import { count, groupBy, ranked } from '../support/collections.ts';
import { counted, iso, number, percent } from '../support/format.ts';
import type { FailureCause } from '../transcript/facts.ts';
import { type Audit, type Context, type DataOf, type Finding, table } from './audit.ts';
import { exampleOf } from './examples.ts';

const LONG_STREAK = 3;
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

async function run(context: Context) {
  const { db, history } = context;
  const failed = await db
    .selectFrom('calls')
    .select(['id', 'transcriptId', 'at', 'tool', 'failure', 'streak', 'fileId', 'line'])
    .where('failure', 'is not', null)
    .where(history.shownFacts)
    .$narrowType<{ failure: FailureCause; streak: number }>()
    .execute();
  const failures = [...groupBy(failed, ({ tool, failure }) => `${failure} ${tool}`).values()].flatMap((group) =>
    group
      .slice(0, 1)
      .map(({ tool, failure }) => ({ tool, cause: failure, count: group.length, ...exampleOf(context, group) })),
  );
  // Each call of a streak carries the length so far, so only the last one stands for the streak.
  const streakEnds = [
    ...groupBy(
      failed.filter(({ streak }) => streak >= LONG_STREAK),
      ({ transcriptId }) => transcriptId,
    ).values(),
  ].flatMap((calls) => {
    const ends: typeof calls = [];
    for (const call of calls.sort((a, b) => a.at - b.at || a.streak - b.streak)) {
      const last = ends.at(-1);
      if (call.streak === LONG_STREAK || !last) ends.push(call);
      else if (call.streak > last.streak) ends[ends.length - 1] = call;
    }
    return ends;
  });
  return {
    failures: ranked(
      failures,
      (row) => row.count,
      ({ tool, cause }) => `${tool} ${cause}`,
    ),
    failureTotals: {
      calls: history.shown.calls,
      failed: failed.length,
      deniedByRule: count(failed, ({ failure }) => failure === 'denied-by-rule'),
      longestStreak: failed.reduce((longest, { streak }) => Math.max(longest, streak), 0),
    },
    streaks: ranked(
      streakEnds,
      ({ streak }) => streak,
      ({ id }) => id,
    ).map((call) => ({
      length: call.streak,
      tool: call.tool,
      cause: call.failure,
      endedAt: iso(call.at),
      ...exampleOf(context, [call]),
    })),
  };
}

type Data = DataOf<typeof run>;

export const failures: Audit<Data> = {
  id: 'failures',
  question: 'Which calls fail, and why?',
  run,
  answer({ failures: [top], failureTotals: { calls, failed, longestStreak, deniedByRule } }) {
    if (!top) return 'No call failed in this period.';
    return `${number(failed)} of ${counted(calls, 'call')} failed (${percent(failed / calls)}), most often ${top.tool} with “${top.cause}”; deny rules blocked ${number(deniedByRule)}, and the longest streak was ${number(longestStreak)}.`;
  },
  findings: (data) =>
    data.failures.flatMap(({ tool, cause, count: calls, file, line }): Finding[] => {
      const remedy = calls >= MIN_FOR_FINDING ? REMEDIES[cause] : undefined;
      if (!remedy) return [];
      return [
        {
          title: `${tool} ${remedy.title}`,
          evidence: `cause: ${cause}`,
          unit: 'times',
          value: calls,
          impact: counted(calls, 'failed call'),
          advice: `${remedy.advice} See line ${line} of ${file}.`,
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
        file: ['Newest example', 'path'],
        line: ['Line', 'number'],
      },
    }),
    streaks: table({
      caption: `Streaks of ${LONG_STREAK} or more failures`,
      empty: `No streak reached ${LONG_STREAK} failures.`,
      rows: (data: Data) => data.streaks,
      columns: {
        length: ['Length', 'number'],
        tool: ['Last tool', 'text'],
        cause: ['Last cause', 'text'],
        endedAt: ['Ended', 'time'],
        file: ['File', 'path'],
        line: ['Line', 'number'],
      },
    }),
  },
};
