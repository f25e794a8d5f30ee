import path from 'node:path';
import { presentName } from '../catalog/tools.ts';
import { memoize } from '../support/collections.ts';
import { errorCode } from '../support/errors.ts';
import { asArray, asObject, asTexts, type JsonObject } from '../support/json.ts';
import { namesIn, readText } from '../support/read-files.ts';
import { managedDir } from './locations.ts';
import { parseSettings, type SettingsProblem, valueAt } from './settings-syntax.ts';

export interface SettingsFile {
  path: string;
  level: 'managed' | 'project' | 'user';
  /** Empty where the client ignores the file. */
  values: JsonObject;
  problem: SettingsProblem | null;
}

/** The files that apply in one place, strongest first. */
export type Settings = readonly SettingsFile[];

export function readSettingsFile(file: string, level: SettingsFile['level']): SettingsFile {
  try {
    return { path: file, level, ...parseSettings(readText(file) ?? '') };
  } catch (error) {
    return { path: file, level, values: {}, problem: { line: 1, reason: `it cannot be read (${errorCode(error)})` } };
  }
}

export function readManagedSettings(configDir: string): SettingsFile[] {
  const dropIns = path.join(managedDir(), 'managed-settings.d');
  return [
    // The client's copy of what an organisation's server sets.
    path.join(configDir, 'remote-settings.json'),
    ...namesIn(dropIns)
      .filter((name) => name.endsWith('.json'))
      .reverse()
      .map((name) => path.join(dropIns, name)),
    path.join(managedDir(), 'managed-settings.json'),
  ].map((file) => readSettingsFile(file, 'managed'));
}

export function decidingFile(settings: Settings, ...key: string[]): SettingsFile | undefined {
  return settings.find(({ values }) => valueAt(values, key) !== undefined);
}

export function setting(settings: Settings, ...key: string[]): unknown {
  return valueAt(decidingFile(settings, ...key)?.values, key);
}

/** A list is merged across all files. */
export function listSetting(settings: Settings, ...key: string[]): string[] {
  return settings.flatMap(({ values }) => asTexts(valueAt(values, key)));
}

/** A variable as the client would see it: settings beat the environment. */
export function variable(settings: Settings, name: string): string {
  return String(setting(settings, 'env', name) ?? process.env[name] ?? '');
}

export function isSwitchedOn(settings: Settings, name: string): boolean {
  return /^(?:1|true|yes|on)$/i.test(variable(settings, name));
}

export const denyRules: (settings: Settings) => string[] = memoize((settings: Settings) =>
  listSetting(settings, 'permissions', 'deny'),
);

export function deniedServers(settings: Settings): string[] {
  return asTexts(
    settings.flatMap(({ values }) => asArray(values.deniedMcpServers).map((entry) => asObject(entry).serverName)),
  );
}

function removesTool(rule: string, tool: string): boolean {
  const name = presentName(rule.replace(/\(\*?\)$/, ''));
  if (name.startsWith('mcp__') && tool.startsWith(`${name}__`)) return true;
  if (!name.includes('*') || name.includes('(')) return name === tool;
  return new RegExp(`^${name.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`).test(tool);
}

/** Whether the whole tool is taken away. A rule such as `Bash(rm *)` leaves it loaded. */
export function deniesTool(settings: Settings, tool: string): boolean {
  const switchedOff =
    tool === 'Workflow' &&
    (setting(settings, 'disableWorkflows') === true || isSwitchedOn(settings, 'CLAUDE_CODE_DISABLE_WORKFLOWS'));
  return switchedOff || denyRules(settings).some((rule) => removesTool(rule, tool));
}
