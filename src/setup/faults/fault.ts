import type { Edit } from '../edit.ts';

export const EFFECT_WORDS = {
  'voids-file': 'makes the client ignore its file',
  backfires: 'backfires',
  'does-nothing': 'does nothing',
  'saves-little': 'does less than it seems to',
};
export type Effect = keyof typeof EFFECT_WORDS;

/** What each kind of fault does, and how to say so. */
const REASONS = {
  'file-ignored': ['voids-file', 'The client ignores the whole file, deny rules included.'],
  'denies-tool-search': [
    'backfires',
    'Backfires: with ToolSearch denied, every deferred schema is sent in full. Remove the rule.',
  ],
  'unfolds-workflow-guide': [
    'backfires',
    'Backfires: Workflow’s guide moves into its schema, which makes the request larger. Remove it, or also set "disableWorkflows": true.',
  ],
  'tool-search-auto': [
    'backfires',
    'Backfires: "auto" sends every tool’s schema in full until they fill a share of the context window. "true" always defers them.',
  ],
  'tool-search-off': [
    'backfires',
    'Tool search is off, so every tool’s schema is sent in full. Keep it only if your gateway or model needs that.',
  ],
  'betas-off': [
    'backfires',
    'It also switches tool search off, so every tool’s schema is sent in full. Keep it only if your gateway needs that.',
  ],
  'gateway-without-search': [
    'backfires',
    'Behind a gateway, every tool’s schema is sent in full. If yours passes tool references on, set ENABLE_TOOL_SEARCH to "true".',
  ],
  'long-prompt': [
    'backfires',
    'It brings back the long system prompt, about 37,700 characters, on models that do without it.',
  ],
  'compacts-later': [
    'backfires',
    'Backfires: it cancels the default window, so models with a million tokens of context compact later than without it. Set autoCompactWindow in its place.',
  ],
  'repeated-instructions': [
    'backfires',
    'The same text is in another file of instructions, and both are sent with every request.',
  ],
  'overrides-pins': ['saves-little', 'It overrides every agent’s pin and every explicit choice of model.'],
  'skill-rule': [
    'saves-little',
    'Blocks the skill, but its description is still sent. "name-only" under skillOverrides saves that.',
  ],
  'server-rule': [
    'saves-little',
    'Removes the server’s tools, but its instructions are still sent. deniedMcpServers removes both.',
  ],
  'deferred-tool': [
    'saves-little',
    'Saves only the tool’s name, since its schema is deferred. Keep it if you mean to forbid the tool.',
  ],
  'git-guidance': ['saves-little', 'Saves only about 2,000 characters, and Claude loses its guidance on git.'],
  'user-effort': [
    'does-nothing',
    'The newest Opus and Sonnet models ignore it in user settings. It works under modelSettings, and in a project’s settings.',
  ],
  'wrong-case': ['does-nothing', 'Does nothing: the name is case-sensitive.'],
  'cannot-be-denied': ['does-nothing', 'Does nothing: the client does not let this tool be denied.'],
  'plugin-skill': ['does-nothing', 'Does nothing: skillOverrides does not apply to a plugin’s skills.'],
  'invalid-value': ['does-nothing', 'Does nothing: the client ignores this value, and reads the rest of the file.'],
  'malformed-entry': [
    'does-nothing',
    'Does nothing: the client skips a malformed entry, and reads the rest of the file.',
  ],
  'misplaced-key': ['does-nothing', 'Does nothing: the client does not read this key here.'],
  'late-frontmatter': ['does-nothing', 'Does nothing: frontmatter is read only if it starts on the first line.'],
  'servers-ignored': ['does-nothing', 'The client starts none of the servers in this file.'],
  'agent-skipped': ['does-nothing', 'The client does not load this agent.'],
} as const satisfies Record<string, readonly [Effect, string]>;

export type Reason = keyof typeof REASONS;

/** Something in the configuration that does not do what it seems to. No field holds a value that could be a secret. */
export interface Fault {
  /** Null for a variable that is set in the shell. */
  file: string | null;
  line: number | null;
  /** Such as `permissions.deny`, `env.ENABLE_TOOL_SEARCH` or `allowed-tools`. Empty for the file as a whole. */
  key: string;
  /** The entry under the key, where it is a bare name. */
  name: string | null;
  reason: Reason;
  /** A sentence on this one case, such as what would be right. */
  detail: string | null;
  /** It may be a deliberate choice, so it is told and never mended. */
  intended: boolean;
  /** Only where nothing else can have been meant. */
  mend: Edit | null;
}

export function fault(known: Pick<Fault, 'file' | 'key' | 'reason'> & Partial<Fault>): Fault {
  const { file, line = null, key, name = null, reason, detail = null, intended = false, mend = null } = known;
  return { file, line, key, name, reason, detail, intended, mend: intended ? null : mend };
}

export function effectOf({ reason }: Pick<Fault, 'reason'>): Effect {
  return REASONS[reason][0];
}

export function describeFault({ reason, detail }: Pick<Fault, 'reason' | 'detail'>): string {
  return [REASONS[reason][1], detail].filter(Boolean).join(' ');
}
