import { BUILT_IN_TOOLS, presentName, workOf } from '../catalog/tools.ts';
import { digest } from '../support/digest.ts';
import { asCount, asName, asObject, asText, type JsonObject } from '../support/json.ts';
import { addEvent, type Conversation, type OpenCall, type Row, takeTime } from './conversation.ts';
import type { ToolResult, ToolUse } from './entry.ts';
import type { CallFact, Facts, SpawnFact } from './facts.ts';
import { failureCause, REFUSALS } from './failure-cause.ts';
import { classifyCommand } from './shell.ts';

/** Calls that never get a result must not pile up. */
const MAX_OPEN_CALLS = 256;
const LONGEST_FILE_CALL_MS = 10_000;
const DEFAULT_SHELL_TIMEOUT_MS = 120_000;
const LONGEST_CALL_MS = 2 * 3_600_000;

function inputDigest(call: OpenCall): string {
  // The description is the model's comment on a call, and no part of what it does.
  call.inputDigest ??= digest(call.fact.tool + JSON.stringify({ ...call.use?.input, description: undefined }));
  return call.inputDigest;
}

function report(call: OpenCall, facts: Facts): void {
  facts.calls.push(call.fact);
  if (call.spawn) facts.spawns.push(call.spawn);
}

/** Reports the calls that still wait for a result, and forgets their arguments. */
export function reportOpenCalls({ openCalls }: Conversation, facts: Facts): void {
  for (const call of openCalls) {
    if (call.use === undefined) continue;
    report(call, facts);
    try {
      inputDigest(call);
    } catch {
      // Arguments that are garbled, or too deep to write out, cannot be compared, which loses no count.
    }
    call.use = undefined;
  }
}

function describeShell(row: Row, call: OpenCall, input: JsonObject): void {
  const { program, habit } = classifyCommand(asText(input.command));
  call.fact.target = program;
  call.longestMs = asCount(input.timeout) ?? DEFAULT_SHELL_TIMEOUT_MS;
  if (habit && input.run_in_background !== true) addEvent(row, call.fact.id, habit);
}

function describeSpawn({ conversation }: Row, call: OpenCall, input: JsonObject): void {
  const { fact } = call;
  fact.target = asName(input.subagent_type);
  call.promptDigest = digest(asText(input.prompt));
  call.spawn = {
    id: fact.id,
    at: fact.at,
    agentType: fact.target,
    requestedModel: asName(input.model),
    parentModel: conversation.request?.fact.model ?? null,
    resolvedModel: null,
    agentId: null,
    completedAt: null,
  };
}

function skillOf({ skill, command }: JsonObject): string | null {
  return asName(/^\/?(\S*)/.exec(asText(skill ?? command).trim())?.[1]);
}

function describe(row: Row, call: OpenCall, use: ToolUse): void {
  const { fact } = call;
  const work = workOf(fact.tool);
  if (work === 'shell') describeShell(row, call, use.input);
  else if (work === 'read' || work === 'edit') call.longestMs = LONGEST_FILE_CALL_MS;
  else if (fact.tool === 'Skill' || fact.tool === 'SlashCommand') fact.target = skillOf(use.input);
  else if (fact.tool === 'Agent') describeSpawn(row, call, use.input);
  else if (fact.tool.includes('McpResource')) fact.target = asName(use.input.server);
  else if (BUILT_IN_TOOLS.get(fact.tool)?.waitsForUser) call.longestMs = 0;
}

/** Paging through one file depends on the page before. */
function isPlainRead(tool: string, use: ToolUse): boolean {
  return tool === 'Read' && use.input.offset === undefined;
}

function placeOf(openCalls: readonly OpenCall[], id: unknown): number {
  let index = openCalls.length - 1;
  while (index >= 0 && openCalls[index]?.fact.id !== id) index -= 1;
  return index;
}

export function readCall(row: Row, use: ToolUse): void {
  const { conversation, at, line } = row;
  const { openCalls, request } = conversation;
  const { id } = use;
  if (id === null || placeOf(openCalls, id) >= 0) return;
  const tool = presentName(use.name ?? '(unnamed)');
  const fact: CallFact = {
    id,
    at,
    line,
    tool,
    target: null,
    resultChars: null,
    failure: null,
    streak: null,
    waitMs: 0,
  };
  // With every field there from the start, all calls have one shape, which the optimiser needs.
  const call: OpenCall = {
    fact,
    use,
    longestMs: undefined,
    spawn: undefined,
    inputDigest: undefined,
    promptDigest: undefined,
  };
  describe(row, call, use);
  const abandoned = openCalls.push(call) > MAX_OPEN_CALLS ? openCalls.shift() : undefined;
  if (abandoned) report(abandoned, row.facts);
  if (request) {
    request.calls += 1;
    request.loneRead = request.calls === 1 && isPlainRead(tool, use) ? [id, line] : null;
  }
  if (conversation.refused !== null && conversation.refused === inputDigest(call)) addEvent(row, id, 'repeat-refused');
}

function completeSpawn({ entry, at }: Row, spawn: SpawnFact): void {
  const { agentId, resolvedModel, status } = asObject(entry.fields.toolUseResult);
  spawn.agentId ??= asName(agentId);
  spawn.resolvedModel = asName(agentId) && asName(resolvedModel);
  spawn.completedAt = status === 'completed' && asName(agentId) ? at : null;
}

function noteFailure({ conversation, entry }: Row, fact: CallFact, error: string): void {
  fact.failure = failureCause(fact.tool, error, entry.fields.toolDenialKind);
  fact.streak = conversation.failureStreak + 1;
}

export function readResult(row: Row, { callId, chars, error }: ToolResult): void {
  const { conversation } = row;
  const index = placeOf(conversation.openCalls, callId);
  const call = index < 0 ? undefined : conversation.openCalls.splice(index, 1)[0];
  if (!call) return;
  const { fact, spawn } = call;
  report(call, row.facts);
  fact.resultChars = chars;
  if (error !== null) noteFailure(row, fact, error);
  conversation.failureStreak = fact.streak ?? 0;
  fact.waitMs += takeTime(row, fact.failure === 'rejected-by-user' ? 0 : (call.longestMs ?? LONGEST_CALL_MS));
  if (spawn) completeSpawn(row, spawn);
  // A plan that is put forward again has the same arguments, but is a new plan.
  if (fact.failure && REFUSALS.has(fact.failure) && call.longestMs !== 0) conversation.refused = inputDigest(call);
}
