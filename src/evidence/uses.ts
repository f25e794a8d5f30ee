import { BUILT_IN_COMMANDS } from '../catalog/client.ts';
import { isMcpTool } from '../catalog/tools.ts';
import type { UseRow } from '../gather/uses.ts';
import type { History } from './history.ts';
import type { Item, Items } from './items.ts';

/** The items that a row of the view `uses` may mean. A built-in command such as `/clear` means none. */
function itemsMeant(items: Items, { kind, name, how }: UseRow): Item[] {
  if (kind === 'tool' || kind === 'server') return [items.get(kind, name)];
  // An MCP server's prompt is typed as a command.
  if (kind !== 'agent' && isMcpTool(name)) return [items.serverOf(name)];
  if (kind !== 'agent' && how !== 'called' && BUILT_IN_COMMANDS.has(name))
    return [items.find('skill', name) ?? []].flat();
  const known = items.answeringTo(kind === 'agent' ? kind : 'skill', name);
  return known.length > 0 || kind === 'command' ? known : [items.get(kind, name)];
}

/** Credits each use to its item, and to that item's server and plugin. */
export function creditUses(rows: readonly UseRow[], { byId }: History, items: Items): void {
  for (const row of rows) {
    const transcript = byId.get(row.transcriptId);
    if (!transcript) continue;
    const use = { transcript, count: row.count, lastAt: row.lastAt, how: row.how };
    const meant = itemsMeant(items, row);
    const likeliest = meant.find(({ loadouts }) => loadouts.has(transcript.loadout)) ?? meant[0];
    for (const candidate of meant) {
      for (const item of candidate.lineage) {
        (candidate === likeliest ? item.uses : item.possibleUses).push(use);
        if (candidate === likeliest && row.shown) item.shownUses.push(use);
      }
    }
  }
}
