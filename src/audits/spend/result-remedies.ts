import { isMcpTool } from '../../catalog/tools.ts';
import { type Settings, setting, variable } from '../../setup/settings.ts';
import { number } from '../../support/format.ts';

/** How to shrink one sort of result. */
export interface Remedy {
  /** A result above `capChars` would have left `leftChars` in the context. */
  capChars: number;
  leftChars: number;
  /** A few words for a table, and the whole of it for a finding. */
  short: string;
  advice: string;
  title: (tool: string) => string;
  isInForce?: (settings: Settings) => boolean;
}

const SHELL_CAP_CHARS = 10_000;
const MCP_CAP_TOKENS = 5000;
const NARROW_CHARS = 10_000;

const isAtMost = (value: unknown, most: number): boolean => Number(value) > 0 && Number(value) <= most;

const SHELL: Remedy = {
  capChars: SHELL_CAP_CHARS,
  leftChars: 2350,
  short: 'Use quieter flags, head or tail, or set bashOutputMaxChars',
  title: () => 'Cap the output of shell commands',
  advice: `Set "bashOutputMaxChars": ${SHELL_CAP_CHARS} in settings.json. Longer output becomes a file and a short preview. Where the rest is needed, reading it takes a turn and part of the saving.`,
  isInForce: (settings) => isAtMost(setting(settings, 'bashOutputMaxChars'), SHELL_CAP_CHARS),
};

const MCP: Remedy = {
  capChars: 4 * MCP_CAP_TOKENS,
  leftChars: 1300,
  short: 'Ask for fewer fields or rows, or set MAX_MCP_OUTPUT_TOKENS',
  title: () => 'Cap the output of MCP tools',
  advice: `Set "MAX_MCP_OUTPUT_TOKENS": "${MCP_CAP_TOKENS}" under "env" in settings.json. A larger result becomes a file, with no preview. Where it is needed, reading it takes a turn and part of the saving.`,
  isInForce: (settings) => isAtMost(variable(settings, 'MAX_MCP_OUTPUT_TOKENS'), MCP_CAP_TOKENS),
};

function habit(short: string, ask: string): Remedy {
  return {
    capChars: NARROW_CHARS,
    leftChars: NARROW_CHARS,
    short,
    title: (tool) => `Keep ${tool} results short`,
    advice: `Ask in CLAUDE.md ${ask}. The saving is that of holding each to ${number(NARROW_CHARS)} characters; Claude then sees less at once, and may need more calls.`,
  };
}

const BY_TOOL = new Map(
  Object.entries({
    Read: habit(
      'Search first, then read a range of lines',
      'that long files are searched first and read by offset and limit, or read by a subagent that reports back',
    ),
    Agent: habit('Ask subagents for a short report', 'that subagents report briefly, and leave the detail in files'),
  }),
);
const ANY = habit(
  'Make narrower calls, or leave them to a subagent',
  'for narrower calls, or that a subagent makes them and reports back',
);

export function remedyFor(tool: string): Remedy {
  if (tool === 'Bash') return SHELL;
  return isMcpTool(tool) ? MCP : (BY_TOOL.get(tool) ?? ANY);
}
