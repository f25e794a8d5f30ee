import type { Tokens } from '../catalog/tokens.ts';
import { sum } from '../support/collections.ts';
import { asArray, asCount, asName, asObject, asText, isObject, type JsonObject } from '../support/json.ts';
import { charsOf, countBlocks, isPicture, jsonChars, textsOf } from './content.ts';
import type { MissReason } from './facts.ts';

/** Who wrote a row. One row after another has the same. */
export interface Origin {
  sessionId: string | null;
  agentId: string | null;
  isSidechain: boolean | null;
  isForked: boolean;
  cwd: string | null;
  version: string | null;
  entrypoint: string | null;
  teamName: string | null;
  agentName: string | null;
  /** The server that the turn has reached last, as it is configured. */
  mcpServer: string | null;
}

export interface Usage extends Tokens {
  isFast: boolean;
  isUsOnly: boolean;
}

export interface ToolUse {
  id: string | null;
  name: string | null;
  /** A shortcut parses this only when it is asked for. */
  input: JsonObject;
  inputChars: number;
}

/** One line of a response. */
export interface Reply {
  messageId: string | null;
  model: string | null;
  hasRequestId: boolean;
  hasStopped: boolean;
  usage: Usage | null;
  /** A shortcut leaves out a lone one that only repeats `usage`. */
  iterations: readonly { type: unknown; model: string | null; usage: Usage }[];
  missReason: MissReason | null;
  textChars: number;
  thinkingChars: number;
  calls: readonly ToolUse[];
}

export interface ToolResult {
  callId: string | null;
  chars: number;
  pictures: number;
  /** Deferred tools that it loads. */
  references: number;
  /** Null unless the call failed. */
  error: string | null;
}

/** Something that the client added to a conversation. */
export interface Attachment {
  type: string;
  /** A shortcut works these two out only when they are asked for. */
  payload: JsonObject;
  renderedChars: number;
}

/** A record, with what most rows are read for in one shape. */
export interface Entry {
  type: unknown;
  uuid: string | null;
  parentUuid: string | null;
  time: number | null;
  origin: Origin;
  reply: Reply | null;
  results: readonly ToolResult[];
  attachment: Attachment | null;
  /** The whole record. Asking for it undoes the shortcut that read the row. */
  fields: JsonObject;
}

/** The types of row that are read, besides some rows of progress. */
export const CONVERSATION_ROWS: ReadonlySet<unknown> = new Set(['assistant', 'user', 'attachment', 'system']);
export const OTHER_ROWS: ReadonlySet<unknown> = new Set([
  'queue-operation',
  'api-request-shape',
  'cost-state',
  'agent-setting',
]);
/** These repeat the rows of an agent, or of a skill that forks. */
export const SUBAGENT_PROGRESS: ReadonlySet<unknown> = new Set(['agent_progress', 'skill_progress']);

const REMINDER_TAGS = '<system-reminder>\n\n</system-reminder>';

const MISS_REASONS = new Map<unknown, MissReason>([
  ['tools_changed', 'tools-changed'],
  ['system_changed', 'system-changed'],
  ['messages_changed', 'messages-changed'],
]);

export const NONE: readonly never[] = [];

export function originOf(fields: JsonObject): Origin {
  return {
    sessionId: asName(fields.sessionId),
    agentId: asName(fields.agentId),
    isSidechain: fields.isSidechain === undefined ? null : fields.isSidechain === true,
    isForked: Boolean(fields.forkedFrom),
    cwd: asName(fields.cwd, 4096),
    version: asName(fields.version, 40),
    entrypoint: asName(fields.entrypoint, 40),
    teamName: asName(fields.teamName),
    agentName: asName(fields.agentName),
    mcpServer: asName(fields.attributionMcpServer),
  };
}

export function timeOf(timestamp: unknown): number | null {
  const time = typeof timestamp === 'string' ? Date.parse(timestamp) : Number.NaN;
  return time > 0 && time < 1e13 ? time : null;
}

function usageOf(usage: JsonObject): Usage {
  return {
    input: asCount(usage.input_tokens) ?? 0,
    output: asCount(usage.output_tokens) ?? 0,
    cacheRead: asCount(usage.cache_read_input_tokens) ?? 0,
    cacheWrite: asCount(usage.cache_creation_input_tokens) ?? 0,
    cacheWrite1h: asCount(asObject(usage.cache_creation).ephemeral_1h_input_tokens) ?? 0,
    isFast: usage.speed === 'fast',
    isUsOnly: usage.inference_geo === 'us',
  };
}

function blocksOf({ content }: JsonObject, type: string): JsonObject[] {
  return asArray(content).filter((block): block is JsonObject => asObject(block).type === type);
}

export function missReasonOf(diagnostics: unknown): MissReason | null {
  return MISS_REASONS.get(asObject(asObject(diagnostics).cache_miss_reason).type) ?? null;
}

function replyOf(message: JsonObject, requestId: unknown): Reply {
  const thoughts = [...blocksOf(message, 'thinking'), ...blocksOf(message, 'redacted_thinking')];
  const texts = typeof message.content === 'string' ? [{ text: message.content }] : blocksOf(message, 'text');
  return {
    messageId: asName(message.id),
    model: asName(message.model),
    hasRequestId: Boolean(requestId),
    hasStopped: Boolean(message.stop_reason),
    usage: isObject(message.usage) ? usageOf(message.usage) : null,
    iterations: asArray(asObject(message.usage).iterations)
      .map(asObject)
      .map((iteration) => ({ type: iteration.type, model: asName(iteration.model), usage: usageOf(iteration) })),
    missReason: missReasonOf(message.diagnostics),
    textChars: sum(texts, ({ text }) => jsonChars(asText(text))),
    thinkingChars: sum(thoughts, ({ thinking }) => jsonChars(asText(thinking))),
    calls: blocksOf(message, 'tool_use').map(({ id, name, input }) => ({
      id: asName(id),
      name: asName(name),
      input: asObject(input),
      inputChars: jsonChars(input),
    })),
  };
}

function resultsOf(message: JsonObject): ToolResult[] {
  return blocksOf(message, 'tool_result').map(({ tool_use_id, content, is_error }) => ({
    callId: asName(tool_use_id),
    chars: charsOf(content),
    pictures: countBlocks(content, isPicture),
    references: countBlocks(content, ({ type }) => type === 'tool_reference'),
    error: is_error === true ? textsOf(content).join('\n') : null,
  }));
}

/** The text that an attachment added. In a system turn, its tags give way to a blank line. */
export function renderedCharsOf(rendered: unknown, role: unknown): number {
  const tagChars = role === 'system' ? REMINDER_TAGS.length - '\n\n'.length : 0;
  return sum(asArray(rendered), (block) => Math.max(0, charsOf(asObject(block).content) - tagChars));
}

function attachmentOf(fields: JsonObject): Attachment {
  const payload = asObject(fields.attachment);
  const renderedChars = renderedCharsOf(fields.rendered, fields.renderedRole);
  return { type: asName(payload.type, 60) ?? 'unknown', payload, renderedChars };
}

export function entryOf(fields: JsonObject): Entry {
  const { type, message } = fields;
  return {
    type,
    uuid: asName(fields.uuid),
    parentUuid: asName(fields.parentUuid),
    time: timeOf(fields.timestamp),
    origin: originOf(fields),
    reply: type === 'assistant' && isObject(message) ? replyOf(message, fields.requestId) : null,
    results: type === 'user' ? resultsOf(asObject(message)) : NONE,
    attachment: type === 'attachment' ? attachmentOf(fields) : null,
    fields,
  };
}

export function isConversationRow(entry: Entry): boolean {
  // A conversation's first row can be a hook's progress.
  return CONVERSATION_ROWS.has(entry.type) || (entry.type === 'progress' && entry.fields.parentUuid === null);
}
