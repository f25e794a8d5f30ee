import { asName } from '../support/json.ts';
import type { Row } from './conversation.ts';

/** Shell commands, monitors and workflows end in one too. Only the fields before the task's own words are read. */
const NOTIFICATION = /^<task-notification>\s*((?:<(?!summary>)([\w-]+)>[^<]*<\/\2>\s*)*)(<summary>Agent )?/;
/** An agent that failed or was stopped has run if it has used anything. */
const AGENT_USAGE = /<usage>(?!<agent_count>)/;

function field(fields: string, tag: string): string | null {
  return asName(new RegExp(`<${tag}>([^<]*)`).exec(fields)?.[1]);
}

/** Reports the background subagents whose end a text announces. True if it speaks of any. */
export function readNotifications({ conversation, facts, at, line }: Row, text: string): boolean {
  let namesAgent = false;
  for (const notification of text.split(/^(?=<task-notification>)/m)) {
    const [, fields = '', , saysAgent] = NOTIFICATION.exec(notification) ?? [];
    const agentId = field(fields, 'task-id');
    const launch = conversation.launched.find((launched) => launched.agentId === agentId);
    if (!launch && !saysAgent) continue;
    namesAgent = true;
    // Older clients name no call, and an agent that was resumed names the call that resumed it.
    const id = launch?.spawnId ?? field(fields, 'tool-use-id');
    const hasRun = field(fields, 'status') === 'completed' || AGENT_USAGE.test(notification);
    if (id === null || agentId === null || !hasRun) continue;
    const unknown = { agentType: null, requestedModel: null, parentModel: null, resolvedModel: null };
    facts.spawns.push({ id, at, line, ...unknown, agentId, completedAt: at, teammate: null, team: null });
  }
  return namesAgent;
}
