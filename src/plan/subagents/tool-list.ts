import { DEFERRED_BY_TOOL_SEARCH, isMcpTool, wireName } from '../../catalog/tools.ts';
import type { Inquiry } from '../../evidence/evidence.ts';
import type { Run } from '../../evidence/runs.ts';
import { missingTools } from '../../gather/missing-tools.ts';
import type { Agent } from '../../setup/definitions.ts';
import { sum } from '../../support/collections.ts';

/** The client adds it to any list where it is needed. */
export const ALWAYS_GIVEN = 'SubagentHandback';

/** `mcp__server` and `mcp__server__*` stand for all of a server's tools. */
export const keptBy =
  (tools: readonly string[]) =>
  (tool: string): boolean =>
    tool === ALWAYS_GIVEN ||
    tools.some((entry) => entry === tool || (isMcpTool(entry) && tool.startsWith(`${entry.replace(/__\*$/, '')}__`)));

/** All that some runs ever used, or that their agent's file names, with what those tools cannot do without. */
export async function toolListFor(inquiry: Inquiry, runs: readonly Run[], definition?: Agent): Promise<string[]> {
  const ids = new Set(runs.map(({ transcript }) => transcript.id));
  const missing = (await inquiry.gather(missingTools)).filter(({ transcriptId }) => ids.has(transcriptId));
  const used = inquiry.items
    .ofKind('tool')
    .filter(
      ({ name, uses }) =>
        sum(uses, ({ transcript, count }) => (ids.has(transcript.id) ? count : 0)) >
        sum(missing, ({ tool, calls }) => (tool === name ? calls : 0)),
    );
  const servers = definition?.servers.map((server) => `mcp__${wireName(server)}`) ?? [];
  const tools = new Set(['Read', ...used.map(({ name }) => name), ...(definition?.mentions ?? []), ...servers]);
  tools.delete(ALWAYS_GIVEN);
  if (tools.has('Edit') || tools.has('Write')) tools.add('Edit').add('Write');
  // Without ToolSearch, each deferred tool of the list would be loaded in full.
  const keeps = keptBy([...tools]);
  const recorded = runs.flatMap(({ transcript }) => (transcript.loadout.schemas ? [transcript.loadout] : [])).at(-1);
  const isDeferred = (tool: string): boolean =>
    (isMcpTool(tool) || DEFERRED_BY_TOOL_SEARCH.has(tool)) &&
    !recorded?.parts.some(({ kind, name }) => kind === 'tool' && name === tool);
  if ([...tools].some(isDeferred) || recorded?.parts.some(({ kind, name }) => kind === 'deferred' && keeps(name)))
    tools.add('ToolSearch');
  return [...tools].sort();
}
