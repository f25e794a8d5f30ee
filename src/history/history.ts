import { type Expression, type Selectable, type SqlBool, sql } from 'kysely';
import { type Model, parseModel } from '../catalog/models.ts';
import { compareText, groupBy, maxBy, memoize, sum, unique } from '../collections.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/schema.ts';
import { parseParts } from '../transcript/parts.ts';
import { type CallGroup, loadCallGroups, loadRequestGroups, type RequestGroup, TREND_STEPS } from './activity.ts';
import { type Loadout, loadoutOf } from './loadout.ts';
import { type Filter, includesTime, timeCondition } from './period.ts';

export type Spawn = Schema['spawns'];

export interface Transcript {
  id: number;
  session: string;
  agentId: string | null;
  /** `other` is a helper, a conversation with no reply, or a bare copy. Its calls and tokens still count. */
  kind: 'session' | 'run' | 'other';
  project: string | null;
  configDirs: string[];
  version: string | null;
  entrypoint: string | null;
  startedAt: number;
  endedAt: number;
  /** The model that served most of its requests. */
  model: Model;
  firstModel: Model;
  loadout: Loadout;
  /** Null unless it made a fresh first request of its own. */
  startupTokens: number | null;
  promptChars: number;
  agentType: string | null;
  namedModel: string | null;
  spawn: Spawn | null;
  /** A run that is known only from its parent's result. */
  resultOnly: boolean;
  calls: CallGroup[];
  requests: RequestGroup[];
  /** Whether the filter takes it in, and what of it. */
  shown: boolean;
  shownCalls: CallGroup[];
  shownRequests: RequestGroup[];
}

/** Everything stored, oldest first. */
export interface History {
  filter: Filter;
  transcripts: Transcript[];
  byId: ReadonlyMap<number, Transcript>;
  sessions: Transcript[];
  shown: { transcripts: Transcript[]; sessions: Transcript[]; runs: Transcript[] };
  /** The filter, for a row of a fact table. */
  shownFacts: Expression<SqlBool>;
  /** The step of the trend that a time falls in. */
  stepOf: (time: number) => number;
  /** Evidence is judged against this, not against the clock. */
  newest: number;
}

type Row = Selectable<Schema['transcripts']> & { ownsFirst: SqlBool | null };

function loadRows(db: Database): Promise<Row[]> {
  return db
    .selectFrom('transcripts')
    .leftJoin('requests', 'requests.id', 'transcripts.firstRequest')
    .selectAll('transcripts')
    .select((eb) => eb('requests.transcriptId', '=', eb.ref('transcripts.id')).as('ownsFirst'))
    .execute();
}

/** Folders that have moved, or were only named once, leave their sessions in the totals but out of the evidence. */
async function loadConfigDirs(db: Database): Promise<Map<number, { configDir: string }[]>> {
  const rows = await db
    .selectFrom('transcriptFiles')
    .innerJoin('files', 'files.id', 'fileId')
    .select(['transcriptId', 'configDir'])
    .execute();
  return groupBy(rows, ({ transcriptId }) => transcriptId);
}

function servedMost(requests: RequestGroup[]): string | null | undefined {
  if (requests.length < 2) return requests[0]?.model;
  const byModel = groupBy(
    requests.filter(({ advisor }) => !advisor),
    ({ model }) => model,
  );
  return maxBy(byModel, ([, groups]) => sum(groups, (group) => group.requests))?.[0];
}

/** A subagent whose own file is gone is still known from the result that its parent got. */
function runFromResult(spawn: Spawn, parent: Transcript, id: number): Transcript {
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
    loadout: loadoutOf([], null),
    startupTokens: null,
    promptChars: 0,
    agentType: spawn.agentType,
    namedModel: null,
    spawn,
    resultOnly: true,
    calls: [],
    requests: [],
    shownCalls: [],
    shownRequests: [],
  };
}

export async function loadHistory(db: Database, filter: Filter): Promise<History> {
  const rows = await loadRows(db);
  const oldest = rows.reduce((time, { startedAt }) => Math.min(time, startedAt ?? time), Number.MAX_SAFE_INTEGER);
  const newest = rows.reduce((time, { endedAt }) => Math.max(time, endedAt ?? 0), 0);
  const trendFrom = Math.max(oldest, filter.since ?? 0);
  const stepMs = (Math.min(newest, filter.until ?? newest) - trendFrom + 1) / TREND_STEPS;
  const calls = groupBy(await loadCallGroups(db, filter, trendFrom, stepMs), (group) => group.transcriptId);
  const requests = groupBy(await loadRequestGroups(db, filter), (group) => group.transcriptId);
  const spawns = await db.selectFrom('spawns').selectAll().orderBy('at').orderBy('id').execute();
  const startups = new Map(
    (await db.selectFrom('startups').select(['id', 'parts']).execute()).map(({ id, parts }) => [id, parts]),
  );
  const configDirs = await loadConfigDirs(db);

  const mains = new Map(rows.filter(({ agentId }) => agentId === null).map((row) => [row.session, row]));
  const spawnsById = new Map(spawns.map((spawn) => [spawn.id, spawn]));
  const spawnsByAgent = groupBy(spawns, ({ agentId }) => agentId);
  const sessionOf = new Map(rows.map(({ id, session }) => [id, session]));
  const ownsAnything = ({ id }: Row): boolean => requests.has(id) || calls.has(id);
  const ownedEndings = new Set(rows.filter(ownsAnything).map(({ lastRequest }) => lastRequest));
  const ownedAgents = new Set(rows.filter(ownsAnything).map(({ agentId }) => agentId));
  const sharedLoadout = memoize((key: string) => {
    const [startupId, session] = JSON.parse(key) as [number, Parameters<typeof loadoutOf>[1]];
    return loadoutOf(parseParts(startups.get(startupId) ?? null), session);
  });

  function kindOf(row: Row): Transcript['kind'] {
    if (row.helper || row.firstRequest === null) return 'other';
    if (row.agentId !== null) return ownsAnything(row) || !ownedAgents.has(row.agentId) ? 'run' : 'other';
    // One that owns nothing is a copy, unless a fork has taken its facts and gone on.
    return ownsAnything(row) || (!row.secondHand && !ownedEndings.has(row.lastRequest)) ? 'session' : 'other';
  }

  function spawnOf({ spawnId, agentId, session }: Row): Spawn | null {
    const byAgent = agentId === null ? [] : (spawnsByAgent.get(agentId) ?? []);
    return (
      spawnsById.get(spawnId ?? '') ??
      byAgent.find(({ transcriptId }) => sessionOf.get(transcriptId) === session) ??
      byAgent[0] ??
      null
    );
  }

  const transcripts = rows.map((row): Transcript => {
    const { id, session, agentId, version, entrypoint } = row;
    const project = mains.get(session)?.project ?? row.project;
    const inProject = filter.project === null || filter.project === project;
    const [ownCalls = [], ownRequests = []] = [calls.get(id), requests.get(id)];
    const shownCalls = ownCalls.filter(({ step }) => inProject && step >= 0);
    const shownRequests = ownRequests.filter(({ inDates }) => inProject && inDates);
    const startedAt = row.startedAt ?? 0;
    const spawn = spawnOf(row);
    return {
      id,
      session,
      agentId,
      kind: kindOf(row),
      project,
      configDirs: unique(configDirs.get(id)?.map(({ configDir }) => configDir) ?? []),
      version,
      entrypoint,
      startedAt,
      endedAt: row.endedAt ?? startedAt,
      model: parseModel(servedMost(ownRequests) ?? row.model),
      firstModel: parseModel(row.model),
      loadout: sharedLoadout(JSON.stringify([row.startupId, agentId === null ? { version, entrypoint } : null])),
      startupTokens: row.ownsFirst ? row.startupTokens : null,
      promptChars: row.promptChars ?? 0,
      agentType: row.agentType ?? spawn?.agentType ?? null,
      namedModel: row.namedModel,
      spawn,
      resultOnly: false,
      calls: ownCalls,
      requests: ownRequests,
      shown:
        shownCalls.length + shownRequests.length > 0 ||
        (inProject && !ownsAnything(row) && includesTime(filter, startedAt)),
      shownCalls,
      shownRequests,
    };
  });

  const byId = new Map(transcripts.map((transcript) => [transcript.id, transcript]));
  const agentsWithRows = new Set(
    transcripts.filter(({ kind }) => kind === 'run').flatMap(({ agentId, spawn }) => [agentId, spawn?.agentId]),
  );
  for (const [agentId, candidates] of spawnsByAgent) {
    const spawn = agentsWithRows.has(agentId) ? undefined : candidates.find(({ completedAt }) => completedAt !== null);
    const parent = spawn && byId.get(spawn.transcriptId);
    if (parent)
      transcripts.push({
        ...runFromResult(spawn, parent, -transcripts.length),
        shown: parent.shown && includesTime(filter, spawn.at),
      });
  }

  transcripts.sort(
    (a, b) =>
      a.startedAt - b.startedAt || compareText(a.session, b.session) || compareText(a.agentId ?? '', b.agentId ?? ''),
  );
  const shown = transcripts.filter((transcript) => transcript.shown);
  const inProject = JSON.stringify(transcripts.filter(({ project }) => project === filter.project).map(({ id }) => id));
  return {
    filter,
    transcripts,
    byId,
    sessions: transcripts.filter(({ kind }) => kind === 'session'),
    shown: {
      transcripts: shown,
      sessions: shown.filter(({ kind }) => kind === 'session'),
      runs: shown.filter(({ kind }) => kind === 'run'),
    },
    shownFacts:
      filter.project === null
        ? timeCondition(filter)
        : sql`${timeCondition(filter)} and transcriptId in (select value from json_each(${inProject}))`,
    stepOf: (time) => Math.max(0, Math.min(TREND_STEPS - 1, Math.floor((time - trendFrom) / stepMs))),
    newest,
  };
}
