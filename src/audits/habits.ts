import type { Evidence } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { callTotals } from '../gather/call-totals.ts';
import { habitCounts } from '../gather/habit-counts.ts';
import { transcriptFiles } from '../gather/transcript-files.ts';
import { ranked, sum } from '../support/collections.ts';
import { counted } from '../support/format.ts';
import type { Habit } from '../transcript/facts.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const MOST_AT_ONCE = 5;
/** A habit is a finding from this many times, if that is also this share of all calls. */
const OFTEN = { times: 20, share: 0.02 };

const HABITS: Record<Habit | 'fan-out', { title: string; advice: string; ask: string }> = {
  'shell-read': {
    title: 'Reading a file through the shell',
    advice: 'Read needs no permission, and a file must go through it before Edit can change it.',
    ask: 'Use Read to look at a file.',
  },
  'shell-edit': {
    title: 'Editing a file through the shell',
    advice: 'Edit and Write show a diff, can be rewound, and fail when the text is not there.',
    ask: 'Change files with Edit or Write.',
  },
  sleep: {
    title: 'Waiting with sleep',
    advice: 'A background command or Monitor returns as soon as the work is done.',
    ask: 'Run long commands in the background instead of sleeping.',
  },
  'repeat-refused': {
    title: 'Repeating a refused call unchanged',
    advice: 'It is refused again, and each try costs a request.',
    ask: 'When a call is refused, take another way or ask.',
  },
  'serial-reads': {
    title: 'Reading files one request at a time',
    advice: 'Reads that do not depend on each other can go out in one request.',
    ask: 'Read files that do not depend on each other in one step.',
  },
  'fan-out': {
    title: `More than ${MOST_AT_ONCE} subagents at once`,
    advice: 'Each pays for its own startup context, and together they drain a usage window fast.',
    ask: `Run at most ${MOST_AT_ONCE} subagents at once.`,
  },
};

/** The runs whose start took their session above the limit. */
function fanOuts(runs: readonly Transcript[]): Transcript[] {
  return [...Map.groupBy(runs, ({ session }) => session).values()].flatMap((own) => {
    let running: Transcript[] = [];
    let reported = false;
    return own.filter((run) => {
      running = [...running.filter(({ endedAt }) => endedAt > run.startedAt), run];
      // One burst counts once, until all of it has ended.
      reported &&= running.length > 1;
      const crosses = running.length > MOST_AT_ONCE && !reported;
      reported ||= crosses;
      return crosses;
    });
  });
}

const gathers = { habitCounts, callTotals, transcriptFiles };

function run(gathered: Gathered<typeof gathers>, { history }: Evidence) {
  const bursts = fanOuts(history.shown.runs);
  const examples = bursts
    .toSorted((a, b) => a.startedAt - b.startedAt)
    .flatMap(({ spawn }) => {
      const place = gathered.transcriptFiles.withId(spawn?.fileId);
      return place.file ? { ...place, line: spawn?.line ?? null } : [];
    });
  const fanOut = {
    habit: 'fan-out' as const,
    times: bursts.length,
    sessions: new Set(bursts.map(({ session }) => session)).size,
    ...(examples.findLast(({ gone }) => !gone) ?? examples.at(-1) ?? { file: null, line: null, gone: true }),
  };
  const often = Math.max(OFTEN.times, sum(gathered.callTotals, ({ calls }) => calls) * OFTEN.share);
  const rows = [...gathered.habitCounts, fanOut].filter(({ times }) => times > 0);
  return {
    habits: ranked(
      rows.map((row) => ({ ...row, often: row.times >= often })),
      ({ times }) => times,
      ({ habit }) => habit,
    ),
  };
}

type Data = DataOf<typeof run>;
const NO_HABITS = 'None of the six habits that are checked shows in this period.';

export const habits: Audit<Data> = {
  id: 'habits',
  question: 'Does Claude have costly habits?',
  gathers,
  run,
  answer: ({ habits: [top] }) =>
    top
      ? `The commonest is “${HABITS[top.habit].title.toLowerCase()}”: ${counted(top.times, 'time')} in ${counted(top.sessions, 'session')}${top.often ? '' : ', too rare to act on'}.`
      : NO_HABITS,
  findings: (data) =>
    data.habits
      .filter(({ often }) => often)
      .map(
        ({ habit, times, sessions, file, line, gone }): Finding => ({
          title: HABITS[habit].title,
          evidence: `in ${counted(sessions, 'session')}`,
          unit: 'times',
          value: times,
          impact: counted(times, 'time'),
          advice: `${HABITS[habit].advice} Add a line to CLAUDE.md, such as “${HABITS[habit].ask}”`,
          locations: { Example: { file, line, gone } },
        }),
      ),
  tables: {
    habits: table({
      caption: 'Habits',
      empty: NO_HABITS,
      rows: (data: Data) => data.habits.map((row) => ({ ...row, ...HABITS[row.habit] })),
      columns: {
        title: ['Habit', 'prose'],
        times: ['Times', 'number'],
        sessions: ['Sessions', 'number'],
        advice: ['Why it matters', 'prose'],
        file: ['Example', 'path'],
        line: ['Line', 'number'],
      },
    }),
  },
};
