import schema from '../../../data/settings.json';
import { currentClientHas } from '../../catalog/client.ts';
import { parseModel } from '../../catalog/models.ts';
import { DEFERRED_BY_TOOL_SEARCH, WORKFLOW_GUIDE } from '../../catalog/tools.ts';
import { asArray, asName, asObject } from '../../support/json.ts';
import type { Profile } from '../inventory.ts';
import { decidingFile, deniesTool, type SettingsFile, setting } from '../settings.ts';
import { valueAt } from '../settings-schema.ts';
import type { Fault, Reason } from './fault.ts';
import { faultAt } from './in-file.ts';
import { mayDoWithoutToolSearch } from './variables.ts';

/** What transcripts can add to the configuration. */
export interface Seen {
  isPluginSkill(name: string): boolean;
  sendsInstructions(server: string): boolean;
  defersTools: boolean;
}

function hasGuideToUnfold({ settings, version }: Profile): boolean {
  return currentClientHas(version, 'workflowGuideIsSkill') && !deniesTool(settings, 'Workflow');
}

/** Each of these rules also forbids something, which may be its purpose. */
function savesLittle(rule: string, seen?: Seen): Reason | null {
  if (/^Skill\([\w:-]+\)$/.test(rule)) return 'skill-rule';
  const server = /^mcp__([\w-]+?)(?:__\*)?$/.exec(rule)?.[1];
  if (server !== undefined && seen?.sendsInstructions(server)) return 'server-rule';
  return seen?.defersTools && DEFERRED_BY_TOOL_SEARCH.has(rule) ? 'deferred-tool' : null;
}

function weakRules(file: SettingsFile, profile: Profile, seen?: Seen): Fault[] {
  const list = ['permissions', 'deny'];
  return asArray(valueAt(file.values, list)).flatMap((name, index) => {
    if (typeof name !== 'string') return [];
    const at = (reason: Reason, more?: Partial<Fault>): Fault =>
      faultAt(file, [...list, index], reason, { name, ...more });
    const tool = name.replace(/\(\*\)$/, '');
    if (tool === 'ToolSearch')
      return at('denies-tool-search', {
        intended: mayDoWithoutToolSearch(profile.settings),
        mend: { path: list, value: name, append: true, remove: true },
      });
    if (tool === 'Skill' && hasGuideToUnfold(profile)) return at('unfolds-workflow-guide');
    if (tool === 'EndConversation') return at('cannot-be-denied');
    const reason = savesLittle(name, seen);
    return reason ? at(reason, { intended: true }) : [];
  });
}

function weakOverrides(file: SettingsFile, profile: Profile, seen?: Seen): Fault[] {
  return Object.entries(asObject(file.values.skillOverrides)).flatMap(([name, value]) => {
    const [key, path] = ['skillOverrides', ['skillOverrides', name]];
    if (seen?.isPluginSkill(name) || profile.skills.find((skill) => skill.name === name)?.owner === 'plugin')
      return value === 'on' ? [] : faultAt(file, path, 'plugin-skill', { key, name });
    const hidesGuide = name === WORKFLOW_GUIDE && (value === 'off' || value === 'user-invocable-only');
    return hidesGuide && hasGuideToUnfold(profile) && decidingFile(profile.settings, ...path) === file
      ? faultAt(file, path, 'unfolds-workflow-guide', { key, name, mend: { path, value: 'name-only', append: false } })
      : [];
  });
}

function ignoresUserEffort({ settings, version }: Profile): boolean {
  const model = parseModel(asName(setting(settings, 'model')));
  const isSetByModel = Object.values(asObject(setting(settings, 'modelSettings'))).some(
    (own) => asObject(own).effortLevel,
  );
  const mayIgnore = model.version === null || schema.ignoreUserEffort.includes(model.label);
  return currentClientHas(version, 'effortByModel') && mayIgnore && !isSetByModel;
}

/** Settings that the client reads, but that save nothing or backfire in this place. */
export function weakSwitches(profile: Profile, seen?: Seen): Fault[] {
  const { settings } = profile;
  const [bundled, git, effort] = ['disableBundledSkills', 'includeGitInstructions', 'effortLevel'].map((key) =>
    decidingFile(settings, key),
  );
  return [
    ...settings.flatMap((file) => [...weakRules(file, profile, seen), ...weakOverrides(file, profile, seen)]),
    bundled?.values.disableBundledSkills === true &&
      hasGuideToUnfold(profile) &&
      faultAt(bundled, ['disableBundledSkills'], 'unfolds-workflow-guide'),
    git?.values.includeGitInstructions === false &&
      faultAt(git, ['includeGitInstructions'], 'git-guidance', { intended: true }),
    effort?.level === 'user' &&
      ignoresUserEffort(profile) &&
      faultAt(effort, ['effortLevel'], 'user-effort', { intended: true }),
  ].filter((found) => found !== false);
}
