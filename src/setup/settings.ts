import path from 'node:path';
import { clientHas, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { presentName } from '../catalog/tools.ts';
import { memoize } from '../support/collections.ts';
import { errorCode } from '../support/errors.ts';
import { asArray, asObject, asTexts, type JsonObject } from '../support/json.ts';
import { namesIn, readText } from '../support/read-files.ts';
import { managedDir } from './locations.ts';
import { valueAt } from './settings-schema.ts';
import { parseSettings, type SettingsProblem } from './settings-syntax.ts';

export interface SettingsFile {
  path: string;
  level: 'managed' | 'project' | 'user';
  text: string;
  /** Empty where the client ignores the file. */
  values: JsonObject;
  problem: SettingsProblem | null;
}

/** The files that apply in one place, strongest first. */
export type Settings = readonly SettingsFile[];

export function readSettingsFile(file: string, level: SettingsFile['level'], version: string | null): SettingsFile {
  try {
    const text = readText(file) ?? '';
    return { path: file, level, text, ...parseSettings(text, version) };
  } catch (error) {
    return {
      path: file,
      level,
      text: '',
      values: {},
      problem: { line: 1, reason: `it cannot be read (${errorCode(error)})` },
    };
  }
}

export function readManagedSettings(configDir: string, version: string | null): SettingsFile[] {
  const dropIns = path.join(managedDir(), 'managed-settings.d');
  return [
    // The client's copy of what an organisation's server sets.
    path.join(configDir, 'remote-settings.json'),
    ...namesIn(dropIns)
      .filter((name) => name.endsWith('.json'))
      .reverse()
      .map((name) => path.join(dropIns, name)),
    path.join(managedDir(), 'managed-settings.json'),
  ].map((file) => readSettingsFile(file, 'managed', version));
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

export function forcesSubagentModel({ settings }: { settings: Settings }, version: string | null): boolean {
  return clientHas(version, 'subagentModelForce') && isSwitchedOn(settings, `${SUBAGENT_MODEL_VARIABLE}_FORCE`);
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
  return new RegExp(`^${name.split(/\*+/).map(RegExp.escape).join('.*')}$`).test(tool);
}

/** Tools that a setting or a variable switches off. */
const SWITCHES: ReadonlyMap<string, { off: string; on: string; variable: string }> = new Map([
  ['Workflow', { off: 'disableWorkflows', on: 'enableWorkflows', variable: 'CLAUDE_CODE_DISABLE_WORKFLOWS' }],
  ['Artifact', { off: 'disableArtifact', on: 'enableArtifact', variable: 'CLAUDE_CODE_DISABLE_ARTIFACT' }],
]);

/** Whether the whole tool is taken away. A rule such as `Bash(rm *)` leaves it loaded. */
export function deniesTool(settings: Settings, tool: string): boolean {
  const keys = SWITCHES.get(tool);
  const isOff =
    keys &&
    (setting(settings, keys.off) === true ||
      setting(settings, keys.on) === false ||
      isSwitchedOn(settings, keys.variable));
  return isOff || denyRules(settings).some((rule) => removesTool(rule, tool));
}
