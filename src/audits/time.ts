import { parseModel } from '../catalog/models.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { activeTime } from '../gather/active-time.ts';
import { ranked, ratio, sum } from '../support/collections.ts';
import { duration, list, percent } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';

const gathers = { activeTime };

function run({ activeTime: { untimedCompactions, ...waits } }: Gathered<typeof gathers>, { history }: Evidence) {
  const { requests } = history.shown;
  const spent = Object.entries(waits);
  const activeMs = sum(spent, ([, ms]) => ms);
  const timed = requests.filter(({ modelMs, side }) => modelMs > 0 && !side);
  const speeds = [...Map.groupBy(timed, ({ model }) => parseModel(model).label)].map(([model, groups]) => {
    const [output, modelMs] = [sum(groups, (group) => group.output), sum(groups, (group) => group.modelMs)];
    return {
      model,
      requests: sum(groups, (group) => group.requests),
      output,
      modelMs,
      tokensPerSecond: Math.round((output / modelMs) * 1000),
    };
  });
  return {
    time: {
      activeMs,
      split: ranked(
        spent,
        ([, ms]) => ms,
        ([activity]) => activity,
      ).map(([activity, ms]) => ({ activity, ms, share: ratio(ms, activeMs) })),
      untimedCompactions,
      speeds: ranked(
        speeds,
        ({ modelMs }) => modelMs,
        ({ model }) => model,
      ),
    },
  };
}

type Data = DataOf<typeof run>;
const NO_TIMES = 'The transcripts of this period hold no times to split.';

/** Compactions that recorded no time did not take none. */
function knownSplit({ time: { activeMs, split, untimedCompactions } }: Data) {
  const isUnknown = ({ activity, ms }: (typeof split)[number]): boolean =>
    activity === 'compaction' && ms === 0 && untimedCompactions > 0;
  return activeMs > 0 ? split.map((row) => (isUnknown(row) ? { ...row, ms: null, share: null } : row)) : [];
}

export const time: Audit<Data> = {
  id: 'time',
  question: 'Where does the time go?',
  gathers,
  run,
  answer: ({ time: { activeMs, split } }) =>
    activeMs === 0
      ? NO_TIMES
      : `Of ${duration(activeMs)} of active time, ${list(
          split
            .filter(({ ms }) => ms > 0)
            .slice(0, 3)
            .map(
              ({ activity, share }) =>
                `${percent(share ?? 0)} went to ${activity === 'model' ? 'the model' : activity}`,
            ),
        )}.`,
  tables: {
    time: table({
      caption: 'Active time',
      empty: NO_TIMES,
      rows: (data: Data) => knownSplit(data),
      columns: { activity: ['Waiting for', 'text'], ms: ['Time', 'duration'], share: ['Share', 'percent'] },
    }),
    modelSpeeds: table({
      caption: 'Output speed, with the wait for the first token',
      empty: NO_TIMES,
      rows: (data: Data) => data.time.speeds,
      columns: {
        model: ['Model', 'text'],
        requests: ['Requests', 'number'],
        output: ['Output tokens', 'number'],
        modelMs: ['Time', 'duration'],
        tokensPerSecond: ['Tokens a second', 'number'],
      },
    }),
  },
};
