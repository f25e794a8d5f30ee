import { sql } from 'kysely';
import { parseModel } from '../catalog/models.ts';
import { workOf } from '../catalog/tools.ts';
import { oneOf } from '../store/database.ts';
import { count, groupBy, ranked, ratio, sum } from '../support/collections.ts';
import { duration, list, percent } from '../support/format.ts';
import { type Audit, type Context, type DataOf, table } from './audit.ts';

/** Only sessions' own time is split. A subagent's is the time that its session waited for it. */
async function run({ db, history }: Context) {
  const { sessions, requests } = history.shown;
  const inSessions = sql<boolean>`${history.shownFacts} and transcriptId in ${oneOf(sessions.map(({ id }) => id))}`;
  const hooks = await db
    .selectFrom('hookRuns')
    .select(({ fn }) => fn.sum<number | null>('waitMs').as('ms'))
    .where(inSessions)
    .executeTakeFirst();
  const events = await db
    .selectFrom('events')
    .select(['kind', 'durationMs'])
    .where('kind', 'in', ['compaction', 'background-wait'])
    .where(inSessions)
    .execute();
  const pauses = groupBy(events, ({ kind }) => kind);
  const paused = (kind: 'compaction' | 'background-wait'): number =>
    sum(pauses.get(kind) ?? [], ({ durationMs }) => durationMs);
  const waited = (delegated: boolean): number =>
    sum(sessions, ({ shownCalls }) =>
      sum(shownCalls, ({ tool, waitMs }) => ((workOf(tool) === 'delegate') === delegated ? waitMs : 0)),
    );

  const spent = Object.entries({
    model: sum(sessions, ({ shownRequests }) => sum(shownRequests, ({ modelMs }) => modelMs)),
    tools: waited(false),
    subagents: waited(true) + paused('background-wait'),
    hooks: hooks?.ms ?? 0,
    compaction: paused('compaction'),
  });
  const activeMs = sum(spent, ([, ms]) => ms);
  const timed = requests.filter(({ modelMs, advisor }) => modelMs > 0 && !advisor);
  const speeds = [...groupBy(timed, ({ model }) => parseModel(model).label)].map(([model, groups]) => {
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
      untimedCompactions: count(pauses.get('compaction') ?? [], ({ durationMs }) => durationMs === null),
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

export const time: Audit<Data> = {
  id: 'time',
  question: 'Where does the time go?',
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
      rows: (data: Data) => (data.time.activeMs > 0 ? data.time.split : []),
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
