import { parseModel } from '../catalog/models.ts';
import { assumedTools } from '../gather/assumed-tools.ts';
import { billing, type RequestGroup } from '../gather/billing.ts';
import { type Filter, includesTime, type Scope, type Scoped } from '../gather/scope.ts';
import { type Spawn, spawns } from '../gather/spawns.ts';
import { type LoadedPart, startupParts } from '../gather/startup-parts.ts';
import { transcriptRows } from '../gather/transcript-rows.ts';
import { compareText, memoize, ranked, sum } from '../support/collections.ts';
import type { Loadout, Transcript } from './transcript.ts';

type Start = Pick<Scoped, 'startupId' | 'version' | 'entrypoint'>;

function loadoutOf(recorded: readonly LoadedPart[], assumed: readonly { name: string; chars: number }[]): Loadout {
  const parts = [
    ...recorded,
    ...assumed.map(({ name, chars }): LoadedPart => ({ kind: 'tool', name, chars, late: 0 })),
  ];
  const kinds = new Set(parts.map(({ kind }) => kind));
  return { parts, kinds, schemas: assumed.length > 0 ? 'table' : kinds.has('tool') ? 'recorded' : null };
}

async function loadoutFinder(scope: Scope): Promise<(row: Scoped) => Loadout> {
  const keyOf = ({ startupId, version, entrypoint }: Start): string => `${startupId} ${version} ${entrypoint}`;
  const recorded = await startupParts(scope);
  const assumed = Map.groupBy(await assumedTools(scope), keyOf);
  const shared = memoize((startupId: number | null) =>
    memoize((tools: { name: string; chars: number }[] | undefined) =>
      loadoutOf(recorded.get(startupId ?? 0) ?? [], tools ?? []),
    ),
  );
  return (row) => shared(row.startupId)(row.agentId === null ? assumed.get(keyOf(row)) : undefined);
}

function servedMost(groups: RequestGroup[]): string | null | undefined {
  const requests = groups.filter(({ side }) => !side);
  if (requests.every(({ model }) => model === requests[0]?.model)) return requests[0]?.model;
  return ranked(
    Map.groupBy(requests, ({ model }) => model),
    ([, own]) => sum(own, (group) => group.requests),
    ([model]) => model ?? '',
  )[0]?.[0];
}

const NOTHING_LOADED = loadoutOf([], []);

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
    spawnDepth: null,
    reportedUsd: null,
    spawn,
    resultOnly: true,
    requests: [],
    shown: parent.shown && includesTime(filter, spawn.at),
    shownRequests: [],
  };
}

/** Every conversation, oldest first, with what it loaded, what spawned it and what it was billed for. */
export async function loadTranscripts(scope: Scope): Promise<Transcript[]> {
  const loadoutFor = await loadoutFinder(scope);
  const requestsOf = Map.groupBy(await billing(scope), ({ transcriptId }) => transcriptId);
  const allSpawns = await spawns(scope);
  const spawnsById = new Map(allSpawns.map((spawn) => [spawn.id, spawn]));
  const parseDirs = memoize((json: string) => JSON.parse(json) as string[]);

  const transcripts = (await transcriptRows(scope)).map((row): Transcript => {
    const requests = requestsOf.get(row.id) ?? [];
    const spawn = spawnsById.get(row.spawnId ?? '') ?? null;
    return {
      id: row.id,
      session: row.session,
      agentId: row.agentId,
      kind: row.kind,
      project: row.project,
      roams: row.roams === 1,
      configDirs: parseDirs(row.configDirs),
      version: row.version,
      entrypoint: row.entrypoint,
      startedAt: row.startedAt,
      endedAt: row.endedAt,
      model: parseModel(servedMost(requests) ?? row.model),
      firstModel: parseModel(row.model),
      loadout: loadoutFor(row),
      startupTokens: row.startupTokens,
      promptChars: row.promptChars,
      agentType: row.agentType ?? spawn?.agentType ?? null,
      namedModel: row.namedModel,
      spawnDepth: row.spawnDepth,
      reportedUsd: row.reportedUsd,
      spawn,
      resultOnly: false,
      requests,
      shown: row.shown === 1,
      shownRequests: requests.filter(({ shown }) => shown),
    };
  });

  const byId = new Map(transcripts.map((transcript) => [transcript.id, transcript]));
  const lost = allSpawns.filter(({ lacksTranscript }) => lacksTranscript);
  // An agent that was resumed has several spawns, and is one run.
  for (const [spawn] of Map.groupBy(lost, ({ agentId }) => agentId).values()) {
    const parent = spawn && byId.get(spawn.transcriptId);
    if (parent) transcripts.push(runFromResult(spawn, parent, -transcripts.length, scope.filter));
  }
  return transcripts.sort(
    (a, b) =>
      a.startedAt - b.startedAt || compareText(a.session, b.session) || compareText(a.agentId ?? '', b.agentId ?? ''),
  );
}
