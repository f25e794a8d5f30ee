import { asArray, asObject } from '../support/json.ts';
import { addToContext, addToMessage } from './additions.ts';
import { addUse } from './commands.ts';
import { charsOf, charsWithin } from './content.ts';
import { hasReplied, type Row } from './conversation.ts';
import type { Attachment } from './entry.ts';
import { readHookAttachment } from './hooks.ts';
import { readMessage } from './prompts.ts';
import { addStartupRecord, listedChars } from './startup.ts';

/** These come with one message, and are no part of the setup. */
const BROUGHT_ALONG = new Set([
  'agent_mention',
  'directory',
  'file',
  'mcp_resource',
  'opened_file_in_ide',
  'pdf_reference',
  'selected_lines_in_diff',
  'selected_lines_in_ide',
]);

/** The client keeps these for itself. Only its newer versions record what they sent. */
const NEVER_SENT = new Set([
  'already_read_file',
  'command_permissions',
  'credential_org',
  'deferred_tools_record',
  'dynamic_skill',
  'edited_image_file',
  'goal_status',
  'max_turns_reached',
  'prompt_snapshot',
  'session_context',
  'structured_output',
]);

/** What the client typically writes around a payload, going by the growth of real requests. */
const WORDING_CHARS = 350;

function shownPart({ type, payload }: Attachment): unknown {
  return type === 'task_reminder' ? asArray(payload.content).map((task) => asObject(task).subject) : payload;
}

function sentChars(attachment: Attachment): number {
  const { type, renderedChars } = attachment;
  if (renderedChars > 0 || NEVER_SENT.has(type)) return renderedChars;
  return listedChars(attachment) ?? WORDING_CHARS + charsWithin(shownPart(attachment));
}

export function readStartupRecord({ conversation }: Row, record: Attachment): void {
  const started = conversation.fresh ? 'fresh' : 'continued';
  addStartupRecord(conversation.startup, record, hasReplied(conversation) ? started : 'before-reply');
}

/** What arrives while a turn runs is handed over with the next result, inside words of the client's own. */
function readQueued(row: Row, { payload, renderedChars }: Attachment): void {
  readMessage(row, payload.prompt, payload);
  addToContext(row.conversation, 'injected', 'reminder', renderedChars - charsOf(payload.prompt));
}

export function readAttachment(row: Row, attachment: Attachment): void {
  const { conversation } = row;
  const { type } = attachment;
  // Only a prompt that goes to the model has attachments.
  conversation.slashWord = null;
  if (type === 'mcp_resource') addUse(row, 'server-reached', attachment.payload.server);
  if (type === 'agent_mention') addUse(row, 'agent-mentioned', attachment.payload.agentType);

  if (type.startsWith('hook_')) readHookAttachment(row, attachment.payload, attachment.renderedChars);
  else if (type === 'queued_command') readQueued(row, attachment);
  else if (BROUGHT_ALONG.has(type)) addToMessage(conversation, 'injected', type, sentChars(attachment));
  else {
    readStartupRecord(row, attachment);
    if (hasReplied(conversation)) addToContext(conversation, 'injected', type, sentChars(attachment));
  }
}
