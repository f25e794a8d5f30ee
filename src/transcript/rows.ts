import { DAY_MS } from '../support/format.ts';
import { asCount, asName, asObject, asText } from '../support/json.ts';
import { addToContext, noteCompaction } from './additions.ts';
import { readAttachment, readStartupRecord } from './attachments.ts';
import { readCall } from './calls.ts';
import { readForkedSkill } from './commands.ts';
import { textsOf } from './content.ts';
import { addEvent, type Row, rowId, takeTime } from './conversation.ts';
import type { Origin } from './entry.ts';
import type { TranscriptFact } from './facts.ts';
import { readStopHookSummary } from './hooks.ts';
import { readPrompt } from './prompts.ts';
import { readResponse } from './requests.ts';
import { readResult } from './results.ts';
import { readAttribution } from './servers.ts';

/** Older clients mark a refusal by its words alone. */
const LIMIT_REACHED = /^(?:Claude AI usage|5-hour|Session|Weekly|Opus weekly) limit reached|^You've hit your /;
const MAX_REPORTED_USD = 1e9;

export function noteClient(transcript: TranscriptFact, origin: Origin): void {
  transcript.cwd ??= origin.cwd;
  transcript.version ??= origin.version;
  transcript.entrypoint ??= origin.entrypoint;
  if (origin.teamName === null) return;
  transcript.team ??= origin.teamName;
  if (transcript.agentId === null && origin.agentName !== 'team-lead') transcript.teammate ??= origin.agentName;
}

function hasLeft(first: string | null, now: string | null): boolean {
  return first !== null && now !== null && !(now.startsWith(first) && /^(?:[/\\]|$)/.test(now.slice(first.length)));
}

function readUser(row: Row): void {
  const { results } = row.entry;
  if (row.conversation.request) row.conversation.request.answered = true;
  for (const result of results) readResult(row, result);
  if (results.length > 0) return;
  readPrompt(row);
  if (hasLeft(row.conversation.transcript.cwd, row.entry.origin.cwd)) row.conversation.transcript.roams = 1;
}

/** A reply that the client wrote itself. */
function readSynthetic(row: Row): void {
  const { error, apiError, isApiErrorMessage, message } = row.entry.fields;
  const text = textsOf(asObject(message).content).join('');
  // A busy server is refused with the same error.
  const isLimit =
    error === undefined ? LIMIT_REACHED.test(text) : error === 'rate_limit' && !text.includes('not your usage limit');
  takeTime(row, 0);
  if (apiError === 'autocompact_thrashing') addEvent(row, rowId(row), 'thrashing');
  else if (isApiErrorMessage === true && isLimit) addEvent(row, rowId(row), 'limit-hit');
}

function readAssistant(row: Row, copy: boolean): void {
  const { reply } = row.entry;
  row.conversation.slashWord = null;
  if (!reply || reply.model === '<synthetic>') readSynthetic(row);
  else readResponse(row, reply, copy);
  if (reply) for (const call of reply.calls) readCall(row, call);
  readAttribution(row);
}

function readCompaction(row: Row): void {
  const { durationMs, trigger } = asObject(row.entry.fields.compactMetadata);
  noteCompaction(row.conversation);
  // The summary's own rows may come first and move the clock, so the recorded time is taken as it is.
  takeTime(row, 0);
  const name = trigger === 'manual' ? 'manual' : 'auto';
  addEvent(row, rowId(row), 'compaction', { name, durationMs: asCount(durationMs) });
}

function readLocalCommand(row: Row): void {
  const { conversation } = row;
  const content = asText(row.entry.fields.content);
  readForkedSkill(row, content, conversation.slashWord);
  conversation.slashWord = null;
  addToContext(conversation, 'injected', 'command-output', content.length);
}

function readSystem(row: Row): void {
  const { subtype } = row.entry.fields;
  if (subtype === 'stop_hook_summary') readStopHookSummary(row);
  else if (subtype === 'compact_boundary') readCompaction(row);
  else if (subtype === 'local_command') readLocalCommand(row);
}

function readBookkeeping(row: Row): void {
  const { conversation, entry } = row;
  const { transcript } = conversation;
  const { shape, agentSetting, totalCostUSD: usd } = entry.fields;
  if (entry.type === 'api-request-shape')
    readStartupRecord(row, { type: 'shape', payload: asObject(shape), renderedChars: 0 });
  else if (entry.type === 'agent-setting') conversation.mainAgent = asName(agentSetting);
  else if (entry.type === 'cost-state' && typeof usd === 'number' && usd >= 0 && usd < MAX_REPORTED_USD)
    transcript.reportedUsd = Math.max(transcript.reportedUsd ?? 0, usd);
}

/** The row that names the agent has no time and is often repeated, so it counts once for each day of a session. */
function reportMainAgent(row: Row): void {
  const { conversation, at } = row;
  const name = conversation.mainAgent;
  addEvent(row, `${conversation.transcript.key} ${Math.floor(at / DAY_MS)} ${name}`, 'main-agent', { name });
  conversation.mainAgent = null;
}

/** Reads one record of a conversation. A `copy` is a subagent's row as its parent's file repeats it. */
export function readRow(row: Row, copy: boolean): void {
  const { type, attachment, origin } = row.entry;
  noteClient(row.conversation.transcript, origin);
  if (type === 'assistant') readAssistant(row, copy);
  else if (type === 'user') readUser(row);
  else if (attachment) readAttachment(row, attachment);
  else if (type === 'system') readSystem(row);
  else readBookkeeping(row);
  if (row.conversation.mainAgent !== null && row.at > 0) reportMainAgent(row);
}
