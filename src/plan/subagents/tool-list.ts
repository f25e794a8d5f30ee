import { isDeferrable, isMcpTool, toolIn, wireName } from '../../catalog/tools.ts';
import type { Inquiry } from '../../evidence/evidence.ts';
import type { Run } from '../../evidence/runs.ts';
import { isScanIncomplete } from '../../evidence/scan-gaps.ts';
import { missingTools } from '../../gather/missing-tools.ts';
import { type Agent, toolsNamedIn } from '../../setup/definitions.ts';
import { allProfiles } from '../../setup/inventory.ts';
import { sum, unique } from '../../support/collections.ts';

/** The client adds it to any list where it is needed. */
const ALWAYS_GIVEN = 'SubagentHandback';

/** An entry for a server stands for all its tools. */
export function keptBy(entries: readonly string[]): (tool: string) => boolean {
  const tools = [ALWAYS_GIVEN, ...entries.map(toolIn)];
  return (tool) => tools.some((kept) => kept === tool || (isMcpTool(kept) && tool.startsWith(`${kept}__`)));
}

/** The tools that some runs called and had. */
export async function toolsUsedBy(inquiry: Inquiry, runs: readonly Run[]): Promise<string[]> {
  const ids = new Set(runs.map(({ transcript }) => transcript.id));
  const missing = (await inquiry.gather(missingTools)).filter(({ transcriptId }) => ids.has(transcriptId));
  return inquiry.items
    .ofKind('tool')
    .filter(
      ({ name, uses }) =>
        sum(uses, ({ transcript, count }) => (ids.has(transcript.id) ? count : 0)) >
        sum(missing, ({ tool, calls }) => (tool === name ? calls : 0)),
    )
    .map(({ name }) => name);
}

/** All that an agent ever used, or that its file or a skill which it preloads names. Null where its calls are not all known. */
export async function toolsNeededBy(inquiry: Inquiry, agent: Agent): Promise<string[] | null> {
  // Its runs in a folder that is gone, or under another config folder, tell what it needs too.
  const runs = inquiry.runs.filter(({ type }) => type === agent.name);
  if (isScanIncomplete(inquiry) || runs.some(({ transcript }) => transcript.resultOnly)) return null;
  const preloaded = agent.preloads.flatMap((name) => inquiry.items.answeringTo('skill', name)).map(({ name }) => name);
  const skills = unique(inquiry.installations.flatMap(allProfiles).flatMap((profile) => profile.skills));
  return [
    ...(await toolsUsedBy(inquiry, runs)),
    ...[agent, ...skills.filter(({ name }) => preloaded.includes(name))].flatMap(toolsNamedIn),
    ...agent.servers.map((server) => `mcp__${wireName(server)}`),
  ];
}

/** The list that gives runs like these the tools that they need, and what those cannot do without. */
export function toolListFor(needed: readonly string[], runs: readonly Run[]): string[] {
  const tools = new Set(['Read', ...needed]);
  tools.delete(ALWAYS_GIVEN);
  if (tools.has('Edit') || tools.has('Write')) tools.add('Edit').add('Write');
  // Without ToolSearch, each deferred tool of the list would be loaded in full.
  const keeps = keptBy([...tools]);
  const recorded = runs.flatMap(({ transcript }) => (transcript.loadout.schemas ? [transcript.loadout] : [])).at(-1);
  const isDeferred = (tool: string): boolean =>
    isDeferrable({ kind: 'tool', name: tool }) &&
    !recorded?.parts.some(({ kind, name }) => kind === 'tool' && name === tool);
  if ([...tools].some(isDeferred) || recorded?.parts.some(({ kind, name }) => kind === 'deferred' && keeps(name)))
    tools.add('ToolSearch');
  return [...tools].sort();
}
