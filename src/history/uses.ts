import { BUILT_IN_COMMANDS } from '../catalog/client.ts';
import { isMcpTool } from '../catalog/tools.ts';
import type { CallGroup } from '../store/activity.ts';
import type { Database } from '../store/database.ts';
import type { EventFact } from '../transcript/facts.ts';
import type { History } from './history.ts';
import type { Item, Items, Use } from './items.ts';
import { includesTime } from './period.ts';
import type { Transcript } from './transcript.ts';

/** What a call uses besides its tool. */
function targetOf(items: Items, { tool, target }: CallGroup): Item | undefined {
  if (tool === 'Agent') return items.get('agent', target ?? 'general-purpose');
  if (target === null) return undefined;
  if (tool === 'Skill' || tool === 'SlashCommand') return items.findSkill(target) ?? items.get('skill', target);
  return tool.includes('McpResource') ? items.get('server', target) : undefined;
}

/** A built-in command such as `/clear` uses nothing. */
function commandOf(items: Items, kind: EventFact['kind'], name: string): Item | undefined {
  if (isMcpTool(name)) return items.serverOf(name);
  if (kind === 'command-typed' || BUILT_IN_COMMANDS.has(name))
    return BUILT_IN_COMMANDS.has(name) ? items.find('skill', name) : items.findSkill(name);
  return items.findSkill(name) ?? items.get('skill', name);
}

function credit(item: Item | undefined, use: Use, counts: boolean, shown: boolean): void {
  for (const { uses, shownUses } of item?.lineage ?? []) {
    if (counts) uses.push(use);
    if (shown) shownUses.push(use);
  }
}

/** Credits each item with its uses: calls, typed and preloaded skills, and agents that no call started. */
export async function addUses(db: Database, history: History, items: Items): Promise<void> {
  function addCalls(transcript: Transcript, groups: CallGroup[]): void {
    const [counts, shown] = [groups === transcript.calls, groups === transcript.shownCalls];
    for (const group of groups) {
      const use: Use = { transcript, count: group.calls, lastAt: group.lastAt, how: 'called' };
      credit(items.get('tool', group.tool), use, counts, shown);
      credit(targetOf(items, group), use, counts, shown);
    }
  }

  function addOne(item: Item | undefined, transcript: Transcript, at: number, how: Use['how']): void {
    credit(item, { transcript, count: 1, lastAt: at, how }, true, transcript.shown && includesTime(history.filter, at));
  }

  for (const transcript of history.transcripts) {
    const { calls, shownCalls, kind, spawn, agentType, startedAt } = transcript;
    addCalls(transcript, calls);
    if (shownCalls !== calls) addCalls(transcript, shownCalls);
    // Workflows, teams and forking skills start agents with no `Agent` call.
    if (kind === 'run' && !spawn && agentType) addOne(items.get('agent', agentType), transcript, startedAt, 'called');
  }
  const commands = await db
    .selectFrom('events')
    .select(['kind', 'name', 'transcriptId', 'at'])
    .where('kind', 'in', ['command-typed', 'skill-typed', 'skill-preloaded'])
    .execute();
  for (const { kind, name, transcriptId, at } of commands) {
    const transcript = history.byId.get(transcriptId);
    if (transcript)
      addOne(commandOf(items, kind, name ?? ''), transcript, at, kind === 'skill-preloaded' ? 'preloaded' : 'typed');
  }
}
