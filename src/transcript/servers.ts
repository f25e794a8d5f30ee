import { wireName } from '../catalog/tools.ts';
import { asObject, type JsonObject } from '../support/json.ts';
import { addUse } from './commands.ts';
import { type Conversation, type Row, remember } from './conversation.ts';

const CHANNEL_SOURCE = /^<channel source="([^"]+)"/;

export function noteReached({ reached }: Conversation, name: string): void {
  if (!reached.includes(name)) remember(reached, name);
}

/** A server that answers permission prompts shows only in the replies that follow. Subagents inherit that mark. */
export function readAttribution(row: Row): void {
  const { conversation } = row;
  const { mcpServer } = row.entry.origin;
  if (mcpServer === null || conversation.transcript.agentId !== null) return;
  const prefix = `mcp__${wireName(mcpServer)}__`;
  if (conversation.reached.some((name) => name.startsWith(prefix))) return;
  noteReached(conversation, prefix);
  addUse(row, 'server-reached', mcpServer);
}

/** A server that pushes messages may never be called. */
export function readChannel(row: Row, text: string, { origin }: JsonObject): void {
  addUse(row, 'server-reached', asObject(origin).server ?? CHANNEL_SOURCE.exec(text)?.[1]);
}
