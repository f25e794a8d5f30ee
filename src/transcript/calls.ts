import { BUILT_IN_TOOLS, isMcpTool, presentName, workOf } from '../catalog/tools.ts';
import { digest } from '../support/digest.ts';
import { asCount, asName, asText, type JsonObject } from '../support/json.ts';
import { addEvent, type Conversation, type OpenCall, type Row, remember } from './conversation.ts';
import type { ToolUse } from './entry.ts';
import type { CallFact, Facts } from './facts.ts';
import { inputDigest, placeOf, reportCall } from './open-calls.ts';
import { claimStrayResult } from './results.ts';
import { noteReached } from './servers.ts';
import { classifyCommand } from './shell.ts';

const LONGEST_FILE_CALL_MS = 10_000;
const DEFAULT_SHELL_TIMEOUT_MS = 120_000;

/** Reports the calls that still wait for a result, and forgets their arguments. */
export function reportOpenCalls({ openCalls }: Conversation, facts: Facts): void {
  for (const call of openCalls) {
    if (call.use === undefined) continue;
    reportCall(call, facts);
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
    line: fact.line,
    agentType: fact.target,
    requestedModel: asName(input.model),
    parentModel: conversation.request?.fact.model ?? null,
    resolvedModel: null,
    agentId: null,
    completedAt: null,
    teammate: asName(input.name),
    team: asName(input.team_name),
  };
}

function describeSkill({ conversation }: Row, fact: CallFact, { skill, command }: JsonObject): void {
  fact.target = asName(/^\/?(\S*)/.exec(asText(skill ?? command).trim())?.[1]);
  if (fact.target !== null) remember(conversation.awaitedSkills, { name: fact.target, callId: fact.id });
}

function describe(row: Row, call: OpenCall, use: ToolUse): void {
  const { fact } = call;
  const work = workOf(fact.tool);
  if (work === 'shell') describeShell(row, call, use.input);
  else if (work === 'read' || work === 'edit') call.longestMs = LONGEST_FILE_CALL_MS;
  else if (fact.tool === 'Skill' || fact.tool === 'SlashCommand') describeSkill(row, fact, use.input);
  else if (fact.tool === 'Agent') describeSpawn(row, call, use.input);
  else if (isMcpTool(fact.tool)) noteReached(row.conversation, fact.tool);
  else if (fact.tool.includes('McpResource')) fact.target = asName(use.input.server);
  else if (BUILT_IN_TOOLS.get(fact.tool)?.waitsForUser) call.longestMs = 0;
}

/** Paging through one file depends on the page before. */
function isPlainRead(tool: string, use: ToolUse): boolean {
  return tool === 'Read' && use.input.offset === undefined;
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
    position: request?.fact.position ?? null,
    tool,
    target: null,
    inputChars: use.inputChars,
    resultChars: null,
    pictures: 0,
    searches: 0,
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
  const abandoned = remember(openCalls, call);
  if (abandoned) reportCall(abandoned, row.facts);
  if (request) {
    request.calls += 1;
    request.loneRead = request.calls === 1 && isPlainRead(tool, use) ? { id, at, line } : null;
  }
  if (conversation.refused !== null && conversation.refused === inputDigest(call)) addEvent(row, id, 'repeat-refused');
  if (conversation.strayResults.length > 0) claimStrayResult(row, id);
}
