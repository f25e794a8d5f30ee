import { promptTokens } from '../catalog/tokens.ts';
import { reportAdditions } from './additions.ts';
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
import type { Facts, RequestFact } from './facts.ts';
import { reportStrayResults } from './results.ts';
import { asLate } from './startup.ts';

/** A longer silence is a sleeping laptop or a resumed session, not a slow reply. */
const LONGEST_REPLY_MS = 30 * 60_000;
const SERIAL_READS = 4;

function newRequest({ at, line, entry }: Row, id: string, model: string | null, position: number): RequestFact {
  return {
    id,
    at,
    line,
    position,
    uuid: entry.uuid,
    model,
    input: 0,
    output: 0,
    cacheRead: 0,
    cacheWrite: 0,
    cacheWrite1h: 0,
    finished: 0,
    fast: 0,
    usOnly: 0,
    side: 0,
    compacted: 0,
    missReason: null,
    textChars: 0,
    thinkingChars: 0,
    modelMs: 0,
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
  // A gateway may report the usage only at the end of a response.
  if (promptTokens(open.fact) === 0) return true;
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
    const { id, at, line } = previous.loneRead;
    addEvent(row, id, 'serial-reads', { at, line });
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
  const fact = newRequest(row, id, model, Math.max(at, (previous?.fact.position ?? 0) + 1));
  fact.compacted = conversation.compacted ? 1 : 0;
  conversation.compacted = false;
  reportAdditions(row, fact.position);
  if (conversation.strayResults.length > 0) reportStrayResults(row, fact.position);
  conversation.request = { fact, messageId, unreported: false, answered: false, calls: 0, loneRead: null };
  return conversation.request;
}

/** An advisor's answers, and what other models wrote before they declined, are left out of a request's own usage. */
function readSideRequests(row: Row, request: RequestFact, { iterations }: Reply): void {
  const fallback = iterations.findLastIndex(({ type }) => type === 'fallback_message');
  for (const [index, { type, model, usage }] of iterations.entries()) {
    const isDeclined = index < fallback && usage.output > 0 && type !== 'advisor_message';
    if (!isDeclined && type !== 'advisor_message') continue;
    const side = newRequest(
      row,
      `${request.id} ${isDeclined ? 'declined' : 'advisor'} ${index}`,
      model,
      request.position,
    );
    addUsage(side, usage);
    row.facts.requests.push({ ...side, uuid: null, side: 1, finished: 1, usOnly: request.usOnly });
  }
}

/** The usage of a request with several iterations is their sum, unless another model took over. */
function firstPromptTokens({ iterations }: Reply, usage: Usage): number {
  if (iterations.some(({ type }) => type === 'fallback_message')) return promptTokens(usage);
  return promptTokens(iterations.find(({ type }) => type === 'message')?.usage ?? usage);
}

/** Reads one line of a response. A parent's file has a `copy` of only some of a subagent's, so none shows its startup. */
export function readResponse(row: Row, reply: Reply, copy: boolean): void {
  const { conversation } = row;
  const { request: open, transcript } = conversation;
  const { usage } = reply;
  const request = open && continues(open, reply) ? open : openRequest(row, reply);
  const { fact } = request;
  request.answered = false;
  fact.modelMs += takeTime(row, LONGEST_REPLY_MS);
  fact.textChars += reply.textChars;
  fact.thinkingChars += reply.thinkingChars;
  fact.missReason ??= reply.missReason;
  if (!usage) return;

  request.unreported = true;
  addUsage(fact, usage);
  if (reply.hasStopped) fact.finished = 1;
  if (reply.iterations.length > 0) readSideRequests(row, fact, reply);
  if (conversation.fresh && !copy && fact.id === transcript.firstRequest)
    transcript.startupTokens = firstPromptTokens(reply, usage) || transcript.startupTokens;
}
