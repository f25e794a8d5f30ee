import type { PlannedPart } from './predict.ts';

/** The segments of the startup bar, in order. */
export const PART_GROUPS = {
  tools: 'Tool schemas',
  skills: 'Skills',
  agents: 'Agent types',
  mcp: 'MCP servers',
  memory: 'CLAUDE.md and memory',
  system: 'System prompt and reminders',
  hooks: 'Hook output and first message',
  unexplained: 'Unexplained',
} as const;
export type PartGroup = keyof typeof PART_GROUPS;

const GROUP_OF_KIND: Record<PlannedPart['kind'], PartGroup> = {
  tool: 'tools',
  deferred: 'tools',
  surfaced: 'tools',
  skill: 'skills',
  agent: 'agents',
  'mcp-instructions': 'mcp',
  instructions: 'memory',
  memory: 'memory',
  system: 'system',
  reminder: 'system',
  hook: 'hooks',
  prompt: 'hooks',
  unexplained: 'unexplained',
};

export function groupOf({ kind, name }: Pick<PlannedPart, 'kind' | 'name'>): PartGroup {
  return GROUP_OF_KIND[kind] === 'tools' && name.startsWith('mcp__') ? 'mcp' : GROUP_OF_KIND[kind];
}
