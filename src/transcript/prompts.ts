import { asObject, type JsonObject } from '../support/json.ts';
import { addToMessage, noteCompaction } from './additions.ts';
import { readCommand, readForkedSkill, slashWordOf } from './commands.ts';
import { pictureCharsOf, textsOf } from './content.ts';
import { addEvent, type Conversation, hasReplied, type Row, rowId, takeTime } from './conversation.ts';
import { readNotifications } from './notifications.ts';
import { readChannel } from './servers.ts';

const LONGEST_BACKGROUND_WAIT_MS = 3_600_000;

/** What the client writes in the user's name. */
const INJECTED: [start: RegExp, name: string][] = [
  [/^<task-notification>/, 'task-notification'],
  [/^<(?:system-reminder|local-command-caveat)>|^Caveat: The messages below/, 'reminder'],
  [/^<(?:local-command|bash)-std(?:out|err)>/, 'command-output'],
  [/^<ide_\w+>/, 'editor'],
  [/^<teammate-message/, 'teammate-message'],
  [/^(?:Subagent)?Stop hook feedback:/, 'hook:Stop'],
];

/** A skill's text follows the call or the command that asked for it. */
function takeAwaitedSkill({ awaitedSkills }: Conversation, { sourceToolUseID }: JsonObject): string | undefined {
  const index = awaitedSkills.findIndex(({ callId }) => sourceToolUseID === undefined || callId === sourceToolUseID);
  return index < 0 ? undefined : `skill:${awaitedSkills.splice(index, 1)[0]?.name}`;
}

/** Undefined for what the user typed. */
function injectedName({ conversation }: Row, text: string, fields: JsonObject): string | undefined {
  const { isMeta, isCompactSummary, origin } = fields;
  if (isCompactSummary) return 'summary';
  const { kind } = asObject(origin);
  if (kind === 'task-notification' || kind === 'channel') return kind;
  const known = INJECTED.find(([start]) => start.test(text))?.[1];
  return known ?? (isMeta ? (takeAwaitedSkill(conversation, fields) ?? 'reminder') : undefined);
}

/** Reads a message's texts and pictures, given the `fields` around it. True if it tells of a background subagent's end. */
export function readMessage(row: Row, content: unknown, fields: JsonObject): boolean {
  const { conversation } = row;
  let endsAgent = false;
  for (const text of textsOf(content)) {
    if (text === '') continue;
    const name = readCommand(row, text) ? undefined : injectedName(row, text, fields);
    if (name === 'channel') readChannel(row, text, fields);
    if (name === 'task-notification' && readNotifications(row, text)) endsAgent = true;
    addToMessage(conversation, name ? 'injected' : 'prompts', name ?? 'typed', text.length);
  }
  const pictureChars = pictureCharsOf(content);
  if (fields.isMeta) addToMessage(conversation, 'injected', 'picture', pictureChars);
  else addToMessage(conversation, 'prompts', 'typed', pictureChars);
  return endsAgent;
}

/** Reads a user's row that holds no result. */
export function readPrompt(row: Row): void {
  const { conversation } = row;
  const { transcript, slashWord } = conversation;
  const { message, isMeta, isCompactSummary } = row.entry.fields;
  const { content } = asObject(message);
  const text = textsOf(content).findLast(Boolean) ?? '';
  if (!isMeta) {
    conversation.refused = null;
    conversation.loneReads = 0;
    if (conversation.request) conversation.request.loneRead = null;
    readForkedSkill(row, text, slashWord);
    conversation.slashWord = transcript.agentId === null ? slashWordOf(text) : null;
  }
  const opensRun = transcript.agentId !== null && transcript.promptChars === null && !hasReplied(conversation);
  if (opensRun && text === 'Warmup') transcript.helper = 1;
  if (isCompactSummary) noteCompaction(conversation);
  const waitedMs = takeTime(row, LONGEST_BACKGROUND_WAIT_MS);
  // A background subagent's end wakes the session, which had been waiting for it and not for the user.
  if (readMessage(row, content, row.entry.fields))
    addEvent(row, rowId(row), 'background-wait', { durationMs: waitedMs });
}
