import type { Part } from './facts.ts';

/** Every text part is stored without the line breaks that set it apart from the next one. */
export const SEPARATOR_CHARS: Partial<Record<Part[0], number>> = {
  deferred: 1,
  skill: 1,
  agent: 1,
  'mcp-instructions': 2,
};
