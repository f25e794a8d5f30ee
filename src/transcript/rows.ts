import { asCount, asName, asObject, asText } from '../support/json.ts';
import { readCall, readResult } from './calls.ts';
import { charsOf, textsOf } from './content.ts';
import { addEvent, hasReplied, type Row, rowId, takeTime } from './conversation.ts';
import type { Attachment } from './entry.ts';
import { readHookAttachment, readStopHookSummary } from './hooks.ts';
import { readResponse } from './requests.ts';
import { addStartupRecord } from './startup.ts';

/** A skill's row opens with its message; a built-in command's, such as `/clear`, with its name. */
const COMMAND = /^\s*(<command-message>[^<]*<\/command-message>\s*)?<command-name>(\/?)([^<\s]+)<\/command-name>/;

/** A background subagent's end wakes the session, which had been waiting for it and not for the user. */
const AGENT_FINISHED = /^<task-notification>[\s\S]{0,600}<summary>Agent /;
const LONGEST_BACKGROUND_WAIT_MS = 3_600_000;

function noteClient({ conversation: { transcript }, entry: { origin } }: Row): void {
  transcript.cwd ??= origin.cwd;
  transcript.version ??= origin.version;
  transcript.entrypoint ??= origin.entrypoint;
}

function readPrompt(row: Row): void {
  const { conversation } = row;
  const { message, isMeta, isCompactSummary } = row.entry.fields;
  const { content } = asObject(message);
  const { transcript } = conversation;
  const texts = textsOf(content);
  const waitedMs = takeTime(row, LONGEST_BACKGROUND_WAIT_MS);
  if (AGENT_FINISHED.test(texts[0] ?? '')) addEvent(row, rowId(row), 'background-wait', { durationMs: waitedMs });
  if (!isMeta) {
    conversation.refused = null;
    conversation.loneReads = 0;
    if (conversation.request) conversation.request.loneRead = null;
  }
  if (!hasReplied(conversation)) {
    if (transcript.agentId !== null && transcript.promptChars === null && texts[0] === 'Warmup') transcript.helper = 1;
    if (isCompactSummary) conversation.fresh = false;
    transcript.promptChars = (transcript.promptChars ?? 0) + charsOf(content);
  }
  for (const text of texts) {
    const command = COMMAND.exec(text);
    if (!command) continue;
    const [, opensWithMessage, slash, name] = command;
    const typed = opensWithMessage ? 'skill-typed' : 'command-typed';
    const kind = !slash && transcript.agentId !== null ? 'skill-preloaded' : typed;
    addEvent(row, `${rowId(row)} ${asName(name)}`, kind, { name: asName(name) });
  }
}

function readUser(row: Row): void {
  const { results } = row.entry;
  if (row.conversation.request) row.conversation.request.answered = true;
  for (const result of results) readResult(row, result);
  if (results.length > 0) return;
  noteClient(row);
  readPrompt(row);
}

function readAssistant(row: Row, copy: boolean): void {
  const { reply } = row.entry;
  if (!reply || reply.model === '<synthetic>') takeTime(row, 0);
  else readResponse(row, reply, copy);
  if (reply) for (const call of reply.calls) readCall(row, call);
}

function readStartupRecord({ conversation }: Row, record: Attachment): void {
  const started = conversation.fresh ? 'fresh' : 'continued';
  addStartupRecord(conversation.startup, record, hasReplied(conversation) ? started : 'before-reply');
}

function readAttachment(row: Row, attachment: Attachment): void {
  if (attachment.type.startsWith('hook_')) readHookAttachment(row, attachment.payload, attachment.renderedChars);
  else readStartupRecord(row, attachment);
}

function readSystem(row: Row): void {
  const { subtype, compactMetadata } = row.entry.fields;
  if (subtype === 'stop_hook_summary') readStopHookSummary(row);
  if (subtype !== 'compact_boundary') return;
  const { durationMs, trigger } = asObject(compactMetadata);
  const recordedMs = asCount(durationMs);
  if (!hasReplied(row.conversation)) row.conversation.fresh = false;
  // The summary's own rows may come first and move the clock, so the recorded time is taken as it is.
  takeTime(row, 0);
  addEvent(row, rowId(row), 'compaction', {
    name: asText(trigger) === 'manual' ? 'manual' : 'auto',
    durationMs: recordedMs,
  });
}

/** Reads one record of a conversation. A `copy` is a subagent's row as its parent's file repeats it. */
export function readRow(row: Row, copy: boolean): void {
  const { type, attachment } = row.entry;
  if (type !== 'user') noteClient(row);
  if (type === 'assistant') readAssistant(row, copy);
  else if (type === 'user') readUser(row);
  else if (attachment) readAttachment(row, attachment);
  else if (type === 'system') readSystem(row);
  else if (type === 'api-request-shape')
    readStartupRecord(row, { type: 'shape', payload: asObject(row.entry.fields.shape), renderedChars: 0 });
}
