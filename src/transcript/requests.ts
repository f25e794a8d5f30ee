import { asArray, asCount, asName, asObject, type JsonObject } from '../json.ts';
import {
  addEvent,
  type Conversation,
  hasReplied,
  type OpenRequest,
  type Row,
  rowId,
  takeTime,
} from './conversation.ts';
import type { Facts, RequestFact } from './facts.ts';
import { asLate } from './startup.ts';

/** A longer silence is a sleeping laptop or a resumed session, not a slow reply. */
const LONGEST_REPLY_MS = 30 * 60_000;
const SERIAL_READS = 4;

function promptTokens(usage: JsonObject): number {
  return (
    (asCount(usage.input_tokens) ?? 0) +
    (asCount(usage.cache_creation_input_tokens) ?? 0) +
    (asCount(usage.cache_read_input_tokens) ?? 0)
  );
}

function newRequest({ at }: Row, id: string, model: string | null): RequestFact {
  return {
    id,
    at,
    model,
    input: 0,
    output: 0,
    cacheRead: 0,
    cacheWrite: 0,
    cacheWrite1h: 0,
    finished: 0,
    fast: 0,
    usOnly: 0,
    advisor: 0,
    modelMs: 0,
    idleMs: 0,
  };
}

/** Usage is repeated on each line of a message. The last has the final output count. */
function addUsage(fact: RequestFact, usage: JsonObject): void {
  const output = asCount(usage.output_tokens) ?? 0;
  if (output < fact.output) return;
  fact.output = output;
  fact.input = asCount(usage.input_tokens) ?? 0;
  fact.cacheRead = asCount(usage.cache_read_input_tokens) ?? 0;
  fact.cacheWrite = asCount(usage.cache_creation_input_tokens) ?? 0;
  fact.cacheWrite1h = Math.min(fact.cacheWrite, asCount(asObject(usage.cache_creation).ephemeral_1h_input_tokens) ?? 0);
  if (usage.speed === 'fast') fact.fast = 1;
  if (usage.inference_geo === 'us') fact.usOnly = 1;
}

function continues(open: OpenRequest, { record }: Row, messageId: string | null, usage: JsonObject): boolean {
  if (messageId === null || open.messageId !== messageId) return false;
  if (record.requestId || !open.answered) return true;
  // A gateway may give every response the same id. The next turn then shows in a longer prompt.
  const { input, cacheRead, cacheWrite } = open.fact;
  return promptTokens(usage) === input + cacheRead + cacheWrite;
}

export function reportRequest({ request }: Conversation, facts: Facts): void {
  if (!request?.unreported) return;
  facts.requests.push({ ...request.fact });
  request.unreported = false;
}

function countLoneReads(row: Row, previous: OpenRequest | null): void {
  const { conversation } = row;
  conversation.loneReads = previous?.loneRead ? conversation.loneReads + 1 : 0;
  if (previous?.loneRead && conversation.loneReads === SERIAL_READS) {
    addEvent(row, previous.loneRead[0], 'serial-reads', { line: previous.loneRead[1] });
  }
}

function openRequest(row: Row, messageId: string | null, model: string | null): OpenRequest {
  const { conversation, record, at } = row;
  const { transcript, startup, request: previous } = conversation;
  reportRequest(conversation, row.facts);
  countLoneReads(row, previous);
  // Only the API's own message ids are unique, and those come with a request id.
  const id = messageId !== null && record.requestId ? messageId : `${messageId ?? ''} ${rowId(row)}`;
  if (!hasReplied(conversation)) {
    transcript.firstRequest = id;
    transcript.firstRequestAt = at;
    transcript.model = model;
    if (!conversation.fresh) startup.parts = startup.parts.map(asLate);
  }
  transcript.lastRequest = id;
  const fact = newRequest(row, id, model);
  fact.idleMs = previous?.fact.at ? Math.max(0, at - previous.fact.at) : 0;
  conversation.request = { fact, messageId, unreported: false, answered: false, calls: 0, loneRead: null };
  return conversation.request;
}

/** Reads one line of a response. A line that is only a `copy` in the parent's file has no usage to trust. */
export function readResponse(row: Row, message: JsonObject, copy: boolean): OpenRequest {
  const { conversation } = row;
  const usage = asObject(message.usage);
  const messageId = asName(message.id);
  const open = conversation.request;
  const request =
    open && continues(open, row, messageId, usage) ? open : openRequest(row, messageId, asName(message.model));
  const { fact } = request;
  request.answered = false;
  fact.modelMs += takeTime(row, LONGEST_REPLY_MS);
  if (copy || usage !== message.usage) return request;

  request.unreported = true;
  addUsage(fact, usage);
  if (message.stop_reason) fact.finished = 1;
  const iterations = asArray(usage.iterations).map(asObject);
  for (const [index, iteration] of iterations.entries()) {
    if (iteration.type !== 'advisor_message') continue;
    const advice = newRequest(row, `${fact.id} advisor ${index}`, asName(iteration.model));
    addUsage(advice, iteration);
    row.facts.requests.push({ ...advice, advisor: 1, finished: 1 });
  }
  if (conversation.fresh && fact.id === conversation.transcript.firstRequest) {
    // The usage of a request with several iterations is their sum.
    const tokens = promptTokens(iterations.find(({ type }) => type === 'message') ?? usage);
    conversation.transcript.startupTokens = tokens || conversation.transcript.startupTokens;
  }
  return request;
}
