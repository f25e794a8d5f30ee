import client from '../../data/client.json';
import { memoize } from '../support/collections.ts';

export type Feature = keyof typeof client.since;

export interface BuiltInAgent {
  /** The family that the client pins it to. */
  family?: string;
  /** `CLAUDE_CODE_SUBAGENT_MODEL` alone does not move it. */
  ignoresDefault?: boolean;
}

export const BUNDLED_SKILLS: ReadonlySet<string> = new Set(client.bundledSkills);
export const BUILT_IN_COMMANDS: ReadonlySet<string> = new Set(client.builtInCommands);
export const BUILT_IN_AGENTS: ReadonlyMap<string, BuiltInAgent> = new Map(Object.entries(client.builtInAgents));
export const HOOK_EVENTS: readonly string[] = client.hookEvents;
export const SKILL_LISTING: typeof client.skillListing = client.skillListing;
export const DEFAULT_RETENTION_DAYS: number = client.defaultRetentionDays;
export const SUBAGENT_MODEL_VARIABLE = 'CLAUDE_CODE_SUBAGENT_MODEL';
export const SPAWN_DEPTH_VARIABLE = 'CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH';

/** Skills that come from the claude.ai account. They are named as a plugin's are, but there is no such plugin. */
export function isSyncedSkill(name: string): boolean {
  return name.startsWith('anthropic-skills:');
}

const versionOrder = memoize((version: string): number => {
  const [major = 0, minor = 0, patch = 0] = version.split('.', 3).map((part) => Number.parseInt(part, 10) || 0);
  return (major * 1e3 + minor) * 1e5 + patch;
});

export function compareVersions(a: string, b: string): number {
  return versionOrder(a) - versionOrder(b);
}

export function highestVersion(versions: readonly (string | null)[]): string | null {
  return (
    versions
      .filter((version) => version !== null)
      .sort(compareVersions)
      .at(-1) ?? null
  );
}

export function firstVersionWith(feature: Feature): string {
  return client.since[feature];
}

/** For reading configuration, where an unknown client is taken to be a current one. */
export function currentClientHas(version: string | null, feature: Feature): boolean {
  return version === null || clientHas(version, feature);
}

/** An unknown version has no feature: advice must not rest on a guess. */
export function clientHas(version: string | null, feature: Feature): boolean {
  return version !== null && compareVersions(version, firstVersionWith(feature)) >= 0;
}
