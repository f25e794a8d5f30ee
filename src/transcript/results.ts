import { sum } from '../support/collections.ts';
import { asArray, asCount, asName, asObject, isObject, type JsonObject } from '../support/json.ts';
import { addToContext } from './additions.ts';
import { textsOf } from './content.ts';
import { type OpenCall, type Row, remember, takeTime } from './conversation.ts';
import type { ToolResult } from './entry.ts';
import { PICTURE_CHARS, type SpawnFact } from './facts.ts';
import { type Failure, failureCause, failureOf, REFUSALS } from './failure-cause.ts';
import { inputDigest, placeOf, reportCall } from './open-calls.ts';

const LONGEST_CALL_MS = 2 * 3_600_000;
/** A result only names the deferred tools that it loads. */
const TYPICAL_SCHEMA_CHARS = 3000;
/** Each search gives one such paragraph. */
const SEARCH_HITS = /^(?:Links: \[|No links found\.)/gm;

/** What only the client's own copy of a result says. */
interface Details extends Pick<SpawnFact, 'agentId' | 'resolvedModel' | 'team'> {
  isCompleted: boolean;
  searches: number;
}

/** A result, reduced to what a checkpoint may hold. */
interface Outcome {
  at: number;
  chars: number;
  pictures: number;
  failure: Failure | null;
  details: Details | null;
}

/** A result whose call has not been seen. The client sometimes writes a quick one first. */
export interface StrayResult {
  callId: string | null;
  outcome: Outcome;
  /** Of the first request after it. */
  position: number | null;
}

/** Older clients record no count, and a subagent's rows often have no copy of the result. */
function searchesIn({ toolUseResult, message }: JsonObject): number {
  const { searchCount, results } = asObject(toolUseResult);
  if (Array.isArray(results)) return asCount(searchCount) ?? results.filter(isObject).length;
  const texts = asArray(asObject(message).content).flatMap((block) => textsOf(asObject(block).content));
  return asCount(searchCount) ?? sum(texts, (text) => text.match(SEARCH_HITS)?.length ?? 0);
}

function detailsOf(fields: JsonObject): Details {
  const { agentId, resolvedModel, status, team_name } = asObject(fields.toolUseResult);
  return {
    agentId: asName(agentId),
    resolvedModel: asName(agentId) && asName(resolvedModel),
    team: asName(team_name),
    isCompleted: status === 'completed' && asName(agentId) !== null,
    searches: searchesIn(fields),
  };
}

function outcomeOf({ entry, at }: Row, { chars, pictures, error }: ToolResult, call: OpenCall | undefined): Outcome {
  const needsDetails = !call || call.spawn !== undefined || call.fact.tool === 'WebSearch';
  const failure = error === null ? null : failureOf(error, entry.fields.toolDenialKind);
  return { at, chars, pictures, failure, details: needsDetails ? detailsOf(entry.fields) : null };
}

function completeSpawn({ conversation }: Row, spawn: SpawnFact, details: Details, at: number): void {
  const { agentId, isCompleted } = details;
  spawn.agentId ??= agentId;
  spawn.resolvedModel = details.resolvedModel;
  spawn.team ??= details.team;
  spawn.completedAt = isCompleted ? at : null;
  if (agentId !== null && !isCompleted) remember(conversation.launched, { agentId, spawnId: spawn.id });
}

function closeCall(row: Row, call: OpenCall, { at, chars, pictures, failure, details }: Outcome): void {
  const { conversation } = row;
  const { fact, spawn } = call;
  reportCall(call, row.facts);
  fact.resultChars = chars;
  fact.pictures = pictures;
  if (failure !== null) {
    fact.failure = failureCause(fact.tool, failure);
    fact.streak = conversation.failureStreak + 1;
  }
  conversation.failureStreak = fact.streak ?? 0;
  const longestMs = fact.failure === 'rejected-by-user' ? 0 : (call.longestMs ?? LONGEST_CALL_MS);
  fact.waitMs += takeTime({ conversation, at }, longestMs);
  if (details && spawn) completeSpawn(row, spawn, details, at);
  if (details && fact.tool === 'WebSearch') fact.searches = details.searches;
  // A plan that is put forward again has the same arguments, but is a new plan.
  if (fact.failure && REFUSALS.has(fact.failure) && call.longestMs !== 0) conversation.refused = inputDigest(call);
}

function takeCall({ conversation: { openCalls } }: Row, id: string | null): OpenCall | undefined {
  const index = placeOf(openCalls, id);
  return index < 0 ? undefined : openCalls.splice(index, 1)[0];
}

export function readResult(row: Row, result: ToolResult): void {
  const { conversation } = row;
  const call = takeCall(row, result.callId);
  const outcome = outcomeOf(row, result, call);
  if (call) closeCall(row, call, outcome);
  else remember(conversation.strayResults, { callId: result.callId, outcome, position: null });
  addToContext(conversation, 'results', 'ToolSearch', result.references * TYPICAL_SCHEMA_CHARS);
}

/** Closes a call that has just been opened, if its result came first. */
export function claimStrayResult(row: Row, id: string): void {
  const { strayResults } = row.conversation;
  const index = strayResults.findIndex(({ callId }) => callId === id);
  const call = index < 0 ? undefined : takeCall(row, id);
  if (call) for (const { outcome } of strayResults.splice(index, 1)) closeCall(row, call, outcome);
}

/** The request after a stray result may be the one that made its call, so it is nobody's only once that has ended. */
export function reportStrayResults({ conversation, facts }: Row, nextPosition: number): void {
  const { strayResults, request, transcript } = conversation;
  const unclaimed = strayResults.filter(({ position }) => position === request?.fact.position);
  const chars = sum(unclaimed, ({ outcome }) => outcome.chars + outcome.pictures * PICTURE_CHARS);
  if (request && chars > 0 && request.fact.id !== transcript.firstRequest)
    facts.additions.push({ position: request.fact.position, source: 'results', name: '(unknown)', chars });
  for (const stray of strayResults) stray.position ??= nextPosition;
}
