import { type Expression, type SqlBool, sql } from 'kysely';
import { parseModel } from '../catalog/models.ts';
import type { RequestGroup } from '../store/activity.ts';
import { oneOf, type Store } from '../store/database.ts';
import { compareText, concatAll, groupBy, sum } from '../support/collections.ts';
import { loadTranscripts } from './load-transcripts.ts';
import { type Loadout, loadoutOf } from './loadout.ts';
import { type Filter, includesTime, timeCondition } from './period.ts';
import { byLoadout, type Spawn, type Transcript } from './transcript.ts';

/** Everything stored, oldest first. */
export interface History {
  filter: Filter;
  transcripts: Transcript[];
  byId: ReadonlyMap<number, Transcript>;
  sessions: Transcript[];
  shown: {
    transcripts: Transcript[];
    sessions: Transcript[];
    runs: Transcript[];
    requests: RequestGroup[];
    calls: number;
  };
  /** The filter, for a row of a fact table. */
  shownFacts: Expression<SqlBool>;
  /** The first and last moment of what is shown. */
  period: { from: number; to: number } | null;
  /** Evidence is judged against this, not against the clock. */
  newest: number;
}

/** The shown transcripts that had any of these loaded. */
export function transcriptsWith({ shown }: History, loadouts: Iterable<Loadout>): Transcript[] {
  const groups = byLoadout(shown.transcripts);
  return concatAll([...loadouts], (loadout) => groups.get(loadout) ?? []);
}

const NOTHING_LOADED = loadoutOf([], null);

/** A subagent whose own file is gone is still known from the result that its parent got. */
function runFromResult(spawn: Spawn, parent: Transcript, id: number, filter: Filter): Transcript {
  const model = parseModel(spawn.resolvedModel);
  return {
    ...parent,
    id,
    agentId: spawn.agentId,
    kind: 'run',
    startedAt: spawn.at,
    endedAt: spawn.completedAt ?? spawn.at,
    model,
    firstModel: model,
    loadout: NOTHING_LOADED,
    startupTokens: null,
    promptChars: 0,
    agentType: spawn.agentType,
    namedModel: null,
    spawn,
    resultOnly: true,
    calls: [],
    requests: [],
    shown: parent.shown && includesTime(filter, spawn.at),
    shownCalls: [],
    shownRequests: [],
    shownSlots: [],
  };
}

export async function loadHistory(store: Store, filter: Filter): Promise<History> {
  const spawns = await store.db.selectFrom('spawns').selectAll().orderBy('at').orderBy('id').execute();
  const transcripts = await loadTranscripts(store, filter, spawns);
  const byId = new Map(transcripts.map((transcript) => [transcript.id, transcript]));
  const runs = transcripts.filter(({ kind }) => kind === 'run');
  const agentsWithRows = new Set([...runs.map(({ agentId }) => agentId), ...runs.map(({ spawn }) => spawn?.agentId)]);
  for (const [agentId, candidates] of groupBy(spawns, (spawn) => spawn.agentId)) {
    const spawn = agentsWithRows.has(agentId) ? undefined : candidates.find(({ completedAt }) => completedAt !== null);
    const parent = spawn && byId.get(spawn.transcriptId);
    if (parent) transcripts.push(runFromResult(spawn, parent, -transcripts.length, filter));
  }

  transcripts.sort(
    (a, b) =>
      a.startedAt - b.startedAt || compareText(a.session, b.session) || compareText(a.agentId ?? '', b.agentId ?? ''),
  );
  const shown = transcripts.filter((transcript) => transcript.shown);
  const shownSessions = shown.filter(({ kind }) => kind === 'session');
  const endOf = (some: Transcript[]): number => some.reduce((time, { endedAt }) => Math.max(time, endedAt), 0);
  const start = shown.find(({ startedAt }) => startedAt > 0)?.startedAt;
  const inProject = filter.project === null ? sql`true` : sql`transcriptId in ${oneOf(shown.map(({ id }) => id))}`;
  return {
    filter,
    transcripts,
    byId,
    sessions: transcripts.filter(({ kind }) => kind === 'session'),
    shown: {
      transcripts: shown,
      sessions: shownSessions,
      runs: shown.filter(({ kind }) => kind === 'run'),
      requests: concatAll(shown, ({ shownRequests }) => shownRequests),
      calls: sum(shown, ({ shownCalls }) => sum(shownCalls, ({ calls }) => calls)),
    },
    shownFacts: sql`${timeCondition(filter)} and ${inProject}`,
    period: start
      ? {
          from: Math.max(start, filter.since ?? 0),
          to: Math.min(endOf(shown), (filter.until ?? Number.POSITIVE_INFINITY) - 1),
        }
      : null,
    newest: endOf(transcripts),
  };
}
