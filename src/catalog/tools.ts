import catalog from '../../data/tools.json';
import { clientHas, compareVersions } from './client.ts';

export interface BuiltInTool {
  /** `read`, `edit`, `shell`, `web`, `delegate`, or `plumbing` for what every run has. */
  work?: string;
  /** Why it must not be denied. */
  protected?: string;
  /** What is lost when it is denied. */
  gives?: string;
  /** While one of these is in use, this tool is part of the same feature. */
  neededByTools?: string[];
  neededBySkills?: string[];
  /** Needs a terminal or a login, so a headless run lacks it. */
  terminalOnly?: boolean;
  /** Its result is the user's answer, so its time is not the client's. */
  waitsForUser?: boolean;
  /** Retired or situational: listed only when a transcript names it. */
  onlyIfSeen?: boolean;
}

export const BUILT_IN_TOOLS: ReadonlyMap<string, BuiltInTool> = new Map(
  Object.entries<BuiltInTool>(catalog.tools).map(([name, tool]) => {
    const companions = catalog.usedTogether
      .find((feature) => feature.includes(name))
      ?.filter((other) => other !== name);
    return [name, { ...tool, neededByTools: [...(companions ?? []), ...(tool.neededByTools ?? [])] }];
  }),
);
export const DEFERRED_BY_TOOL_SEARCH: ReadonlySet<string> = new Set(catalog.deferredByToolSearch);
export const WORKFLOW_SKILLS: readonly string[] = catalog.tools.Workflow.neededBySkills;
export const WORKFLOW_GUIDE = 'workflow-authoring';
export const TOOL_SEARCH_CHARS: number = catalog.schemaSizes.at(-1)?.chars.ToolSearch ?? 0;
const RENAMED: ReadonlyMap<string, string> = new Map(Object.entries(catalog.renamed));

export function presentName(tool: string): string {
  return RENAMED.get(tool) ?? tool;
}

/** The tool that an entry such as `Bash(git add *)` gives. `mcp__wiki__*` gives `mcp__wiki`, a whole server. */
export function toolIn(entry: string): string {
  return presentName(entry.replace(/\(.*|__\*?$/s, ''));
}

const BY_LOWER_CASE = new Map([...BUILT_IN_TOOLS.keys()].map((tool) => [tool.toLowerCase(), tool]));

/** The built-in tool that a name differs from only in case. */
export function miscasedTool(name: string): string | undefined {
  return BUILT_IN_TOOLS.has(name) ? undefined : BY_LOWER_CASE.get(name.toLowerCase());
}

export function workOf(tool: string): string | undefined {
  return BUILT_IN_TOOLS.get(tool)?.work;
}

/** Whether `disableWorkflows` takes this skill along with the tool. */
export function goesWithWorkflows({ kind, name, owner }: { kind: string; name: string; owner: string }): boolean {
  return kind === 'skill' && owner === 'built-in' && WORKFLOW_SKILLS.includes(name);
}

export function isMcpTool(tool: string): boolean {
  return tool.startsWith('mcp__');
}

/** Whether a loaded schema would be only a name with tool search on. */
export function isDeferrable({ kind, name }: { kind: string; name: string }): boolean {
  return kind === 'tool' && (isMcpTool(name) || DEFERRED_BY_TOOL_SEARCH.has(name));
}

/** A server's name as it appears inside its tools' names. */
export function wireName(server: string): string {
  return server.replace(/[^A-Za-z0-9_-]/g, '_');
}

/** Schema sizes for a client that records none. Undefined for any other client. */
export function tableSchemaSizes(version: string | null): [tool: string, chars: number][] | undefined {
  if (version === null || clientHas(version, 'schemasRecorded')) return undefined;
  const column = catalog.schemaSizes.findLast(({ from }) => compareVersions(version, from) >= 0);
  return column && Object.entries(column.chars);
}
