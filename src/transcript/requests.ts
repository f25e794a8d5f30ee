import {
  addEvent,
  type Conversation,
  hasReplied,
  type OpenRequest,
  type Row,
  rowId,
  takeTime,
} from './conversation.ts';
import type { Reply, Usage } from './entry.ts';
import { type Facts, promptTokens, type RequestFact } from './facts.ts';
import { asLate } from './startup.ts';

/** A longer silence is a sleeping laptop or a resumed session, not a slow reply. */
const LONGEST_REPLY_MS = 30 * 60_000;
const SERIAL_READS = 4;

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
function addUsage(fact: RequestFact, usage: Usage): void {
  if (usage.output < fact.output) return;
  fact.output = usage.output;
  fact.input = usage.input;
  fact.cacheRead = usage.cacheRead;
  fact.cacheWrite = usage.cacheWrite;
  fact.cacheWrite1h = Math.min(usage.cacheWrite, usage.cacheWrite1h);
  if (usage.isFast) fact.fast = 1;
  if (usage.isUsOnly) fact.usOnly = 1;
}

function continues(open: OpenRequest, { messageId, hasRequestId, usage }: Reply): boolean {
  if (messageId === null || open.messageId !== messageId) return false;
  if (hasRequestId || !open.answered) return true;
  // A gateway may give every response the same id. The next turn then shows in a longer prompt.
  return (usage ? promptTokens(usage) : 0) === promptTokens(open.fact);
}

export function reportRequest({ request }: Conversation, facts: Facts): void {
  if (!request?.unreported) return;
  facts.requests.push(request.fact);
  request.unreported = false;
}

function countLoneReads(row: Row, previous: OpenRequest | null): void {
  const { conversation } = row;
  conversation.loneReads = previous?.loneRead ? conversation.loneReads + 1 : 0;
  if (previous?.loneRead && conversation.loneReads === SERIAL_READS) {
    addEvent(row, previous.loneRead[0], 'serial-reads', { line: previous.loneRead[1] });
  }
}

function openRequest(row: Row, { messageId, model, hasRequestId }: Reply): OpenRequest {
  const { conversation, at } = row;
  const { transcript, startup, request: previous } = conversation;
  reportRequest(conversation, row.facts);
  countLoneReads(row, previous);
  // Only the API's own message ids are unique, and those come with a request id.
  const id = messageId !== null && hasRequestId ? messageId : `${messageId ?? ''} ${rowId(row)}`;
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

function readAdvice(row: Row, requestId: string, { iterations }: Reply): void {
  for (const [index, { type, model, usage }] of iterations.entries()) {
    if (type !== 'advisor_message') continue;
    const advice = newRequest(row, `${requestId} advisor ${index}`, model);
    addUsage(advice, usage);
    row.facts.requests.push({ ...advice, advisor: 1, finished: 1 });
  }
}

/** Reads one line of a response. A line that is only a `copy` in the parent's file has no usage to trust. */
export function readResponse(row: Row, reply: Reply, copy: boolean): void {
  const { conversation } = row;
  const { usage, iterations } = reply;
  const open = conversation.request;
  const request = open && continues(open, reply) ? open : openRequest(row, reply);
  const { fact } = request;
  request.answered = false;
  fact.modelMs += takeTime(row, LONGEST_REPLY_MS);
  if (copy || !usage) return;

  request.unreported = true;
  addUsage(fact, usage);
  if (reply.hasStopped) fact.finished = 1;
  if (iterations.length > 0) readAdvice(row, fact.id, reply);
  if (conversation.fresh && fact.id === conversation.transcript.firstRequest) {
    // The usage of a request with several iterations is their sum.
    const tokens = promptTokens(iterations.find(({ type }) => type === 'message')?.usage ?? usage);
    conversation.transcript.startupTokens = tokens || conversation.transcript.startupTokens;
  }
}
