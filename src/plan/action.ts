import { SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { unique } from '../support/collections.ts';

const STARTUP_KINDS = ['deny-tool', 'disable-server', 'trim-skill', 'deny-agent', 'disable-plugin'] as const;
export type StartupKind = (typeof STARTUP_KINDS)[number];
export type ActionKind = StartupKind | 'pin-model' | 'default-model';

export const DEFAULT_MODEL = 'sonnet';

/** Enough to say what an action writes. */
export interface Change {
  kind: ActionKind;
  target: string;
  file: string;
  /** The feature has a switch of its own, which saves more than a deny rule. */
  bySwitch: boolean;
}

export interface Action extends Change {
  id: string;
  configDir: string;
  /** Null for an action that holds in every project. */
  project: string | null;
  evidence: string;
  loses: string;
  /** Per request, applied alone. Null for a model action. */
  savedChars: number | null;
  savedTokens: number | null;
  /** Over the period shown, at list price. */
  savedUsd: number | null;
  /** For a model action: the same with Haiku in place of Sonnet. */
  savedUsdWithHaiku: number | null;
}

/** One value to set, or to add to a list. */
export interface Edit {
  path: string[];
  value: unknown;
  append: boolean;
}

export function isStartupAction({ kind }: Pick<Change, 'kind'>): boolean {
  return STARTUP_KINDS.some((startupKind) => startupKind === kind);
}

/** For `pin-model` the path is a frontmatter field; for all others, a settings key. */
export function editOf({ kind, target, bySwitch }: Change, model: string = DEFAULT_MODEL): Edit {
  const set = (value: unknown, ...path: string[]): Edit => ({ path, value, append: false });
  const add = (value: unknown, ...path: string[]): Edit => ({ path, value, append: true });
  switch (kind) {
    case 'deny-tool':
      return bySwitch ? set(true, 'disableWorkflows') : add(target, 'permissions', 'deny');
    case 'deny-agent':
      return add(`Agent(${target})`, 'permissions', 'deny');
    case 'disable-server':
      return add({ serverName: target }, 'deniedMcpServers');
    case 'trim-skill':
      return set('name-only', 'skillOverrides', target);
    case 'disable-plugin':
      return set(false, 'enabledPlugins', target);
    case 'default-model':
      return set(model, 'env', SUBAGENT_MODEL_VARIABLE);
    case 'pin-model':
      return set(model, 'model');
  }
}

/** The settings that make these changes, as one object to merge into a file. */
export function settingsOf(changes: readonly Change[]): Record<string, unknown> {
  // No prototype, since a skill may be named `__proto__`.
  const root: Record<string, unknown> = Object.create(null);
  for (const { path, value, append } of changes.map((change) => editOf(change))) {
    const key = path.at(-1) ?? '';
    let parent = root;
    for (const step of path.slice(0, -1)) {
      parent[step] ??= Object.create(null);
      parent = parent[step] as Record<string, unknown>;
    }
    parent[key] = append ? [...((parent[key] as unknown[] | undefined) ?? []), value] : value;
  }
  return root;
}

/** What to paste into each file: strict JSON, or a line of frontmatter. */
export function snippetsOf(changes: readonly Change[]): { file: string; text: string }[] {
  return unique(changes.map(({ file }) => file)).map((file) => {
    const own = changes.filter((change) => change.file === file);
    return {
      file,
      text: own[0]?.kind === 'pin-model' ? `model: ${DEFAULT_MODEL}` : JSON.stringify(settingsOf(own), null, 2),
    };
  });
}
