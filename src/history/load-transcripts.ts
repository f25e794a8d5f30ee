import { sql } from 'kysely';
import { parseModel } from '../catalog/models.ts';
import { type Activity, noActivity, type RequestGroup } from '../store/activity.ts';
import type { Store } from '../store/database.ts';
import { activityOf, storedActivities } from '../store/renew-activity.ts';
import { addTo, groupBy, memoize, ranked, sum } from '../support/collections.ts';
import { parseParts } from '../transcript/stored-parts.ts';
import { type Loadout, loadoutOf } from './loadout.ts';
import { type Filter, includesTime, timeCondition } from './period.ts';
import type { Spawn, Transcript } from './transcript.ts';

type Row = Awaited<ReturnType<typeof loadRows>>[number];

const NOTHING = noActivity();

function loadRows({ db }: Store) {
  return db
    .selectFrom('transcripts')
    .select(['id', 'session', 'agentId', 'project', 'version', 'entrypoint', 'model', 'startedAt', 'endedAt'])
    .select(['helper', 'secondHand', 'lastRequest', 'startupTokens', 'promptChars', 'startupId'])
    .select(['agentType', 'spawnId', 'namedModel'])
    .execute();
}

/** The transcripts whose first request is another's, as a fork's is. */
async function loadCopiedStarts({ db }: Store): Promise<Set<number>> {
  const copies = await db
    .selectFrom('transcripts')
    .innerJoin('requests', 'requests.id', 'firstRequest')
    .select('transcripts.id')
    .where('firstRequest', 'in', db.selectFrom('sightings').select('factId'))
    .whereRef('requests.transcriptId', '<>', 'transcripts.id')
    .execute();
  return new Set(copies.map(({ id }) => id));
}

/** The config folders that hold a transcript. */
async function configDirFinder({ db }: Store): Promise<(id: number) => string[]> {
  const folders = await db
    .selectFrom('transcriptFiles')
    .innerJoin('files', 'files.id', 'fileId')
    .select(['configDir', sql<string>`json_group_array(transcriptId)`.as('ids')])
    .groupBy('configDir')
    .execute();
  const found = new Map<number, string[]>();
  for (const { configDir, ids } of folders) for (const id of JSON.parse(ids) as number[]) addTo(found, id, configDir);
  return (id) => found.get(id) ?? [];
}

/** Each transcript's activity, in all and within the dates. Only one that a date cuts through is added up afresh. */
function loadActivity(
  store: Store,
  filter: Filter,
): { whole: Map<number, Activity>; inDates: (id: number) => Activity } {
  const whole = storedActivities(store);
  const isWithin = ({ from, to }: Activity): boolean => includesTime(filter, from) && includesTime(filter, to);
  const overlaps = ({ from, to }: Activity): boolean =>
    from <= to && to >= (filter.since ?? 0) && from < (filter.until ?? Number.POSITIVE_INFINITY);
  const cutIds: number[] = [];
  whole.forEach((activity, id) => {
    if (overlaps(activity) && !isWithin(activity)) cutIds.push(id);
  });
  const cut = activityOf(store, cutIds, timeCondition(filter));
  return {
    whole,
    inDates(id) {
      const activity = whole.get(id) ?? NOTHING;
      return cut.get(id) ?? (overlaps(activity) ? activity : NOTHING);
    },
  };
}

async function loadoutFinder({ db }: Store): Promise<(row: Row) => Loadout> {
  const startups = new Map(
    (await db.selectFrom('startups').select(['id', 'parts']).execute()).map(({ id, parts }) => [id, parts]),
  );
  const partsOf = memoize((id: number | null) => parseParts(startups.get(id ?? 0) ?? null));
  const shared = new Map<string, Loadout>();
  return (row) => {
    const session = row.agentId === null ? row : null;
    const key = `${row.startupId} ${session?.version} ${session?.entrypoint}`;
    const loadout = shared.get(key) ?? loadoutOf(partsOf(row.startupId), session);
    shared.set(key, loadout);
    return loadout;
  };
}

function servedMost(requests: RequestGroup[]): string | null | undefined {
  if (requests.every(({ model }) => model === requests[0]?.model)) return requests[0]?.model;
  const byModel = groupBy(
    requests.filter(({ advisor }) => !advisor),
    ({ model }) => model,
  );
  return ranked(
    byModel,
    ([, groups]) => sum(groups, (group) => group.requests),
    ([model]) => model ?? '',
  )[0]?.[0];
}

/** Every stored conversation, told apart into sessions, runs and the rest. */
export async function loadTranscripts(store: Store, filter: Filter, spawns: readonly Spawn[]): Promise<Transcript[]> {
  const rows = await loadRows(store);
  const activity = loadActivity(store, filter);
  const loadoutFor = await loadoutFinder(store);
  const configDirsOf = await configDirFinder(store);
  const copiedStarts = await loadCopiedStarts(store);
  const mains = new Map(rows.filter(({ agentId }) => agentId === null).map((row) => [row.session, row]));
  const sessionOf = new Map(rows.map(({ id, session }) => [id, session]));
  const spawnsById = new Map(spawns.map((spawn) => [spawn.id, spawn]));
  const spawnsByAgent = groupBy(spawns, ({ agentId }) => agentId);
  const hasFacts = ({ calls, requests }: Activity): boolean => calls.length + requests.length > 0;
  const owners = new Set(rows.filter(({ id }) => hasFacts(activity.whole.get(id) ?? NOTHING)));
  const ownedEndings = new Set([...owners].map(({ lastRequest }) => lastRequest));
  const ownedAgents = new Set([...owners].map(({ agentId }) => agentId));

  function kindOf(row: Row): Transcript['kind'] {
    if (row.helper || row.lastRequest === null) return 'other';
    if (row.agentId !== null) return owners.has(row) || !ownedAgents.has(row.agentId) ? 'run' : 'other';
    // One that owns nothing is a copy, unless a fork has taken its facts and gone on.
    return owners.has(row) || (!row.secondHand && !ownedEndings.has(row.lastRequest)) ? 'session' : 'other';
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

  return rows.map((row): Transcript => {
    const { id, session, agentId, version, entrypoint } = row;
    const project = mains.get(session)?.project ?? row.project;
    const inProject = filter.project === null || filter.project === project;
    const { calls, requests } = activity.whole.get(id) ?? NOTHING;
    const shown = inProject ? activity.inDates(id) : NOTHING;
    const startedAt = row.startedAt ?? 0;
    const spawn = spawnOf(row);
    return {
      id,
      session,
      agentId,
      kind: kindOf(row),
      project,
      configDirs: configDirsOf(id),
      version,
      entrypoint,
      startedAt,
      endedAt: row.endedAt ?? startedAt,
      model: parseModel(servedMost(requests) ?? row.model),
      firstModel: parseModel(row.model),
      loadout: loadoutFor(row),
      startupTokens: copiedStarts.has(id) ? null : row.startupTokens,
      promptChars: row.promptChars ?? 0,
      agentType: row.agentType ?? spawn?.agentType ?? null,
      namedModel: row.namedModel,
      spawn,
      resultOnly: false,
      calls,
      requests,
      shown: hasFacts(shown) || (inProject && !owners.has(row) && includesTime(filter, startedAt)),
      shownCalls: shown.calls,
      shownRequests: shown.requests,
      shownSlots: shown.slots,
    };
  });
}
