import { clientHas, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { BUILT_IN_TOOLS, DEFERRED_BY_TOOL_SEARCH } from '../catalog/tools.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { forcesSubagentModel } from '../evidence/runs.ts';
import { allProfiles, type Profile } from '../setup/inventory.ts';
import { deniesTool, denyRules, type SettingsFile } from '../setup/settings.ts';
import { valueAt } from '../setup/settings-syntax.ts';
import { baseName, counted } from '../support/format.ts';
import { asObject } from '../support/json.ts';
import { type Audit, type DataOf, type Finding, table } from './audit.ts';

const WORDING = {
  'denies-tool-search': 'Backfires: with ToolSearch denied, every deferred schema is sent in full. Remove the rule.',
  'unfolds-workflow-guide':
    'Backfires: Workflow’s guide moves into its schema, which makes the request larger. Remove it, or also set "disableWorkflows": true.',
  'overrides-pins': 'It overrides every agent’s pin and every explicit choice of model.',
  'wrong-case': 'Does nothing: tool names are case-sensitive.',
  'plugin-skill': 'Does nothing: skillOverrides does not apply to a plugin’s skills.',
  'skill-rule': 'Blocks the skill, but its description is still sent. "name-only" under skillOverrides saves that.',
  'server-rule': 'Removes the server’s tools, but its instructions are still sent. deniedMcpServers removes both.',
  'deferred-tool': 'Saves only the tool’s name, since its schema is deferred. Keep it if you mean to forbid the tool.',
};
type Reason = keyof typeof WORDING;
const BACKFIRES: Reason[] = ['denies-tool-search', 'unfolds-workflow-guide'];

/** Only bare names are ever repeated: a rule's argument may hold a secret. */
function weakSettings(
  context: Evidence,
  file: SettingsFile,
  profile: Profile,
): { key: string; name: string | null; reason: Reason }[] {
  const newest = context.history.sessions.findLast(context.isOrdinary);
  const version = newest?.version ?? null;
  const guideIsSkill =
    context.items.find('skill', 'workflow-authoring')?.loadouts.size || clientHas(version, 'schemasRecorded');
  const unfolds = guideIsSkill && !deniesTool(profile.settings, 'Workflow') ? 'unfolds-workflow-guide' : null;

  function ruleReason(rule: string): Reason | null {
    if (rule === 'ToolSearch') return 'denies-tool-search';
    if (rule === 'Skill') return unfolds;
    if (/^Skill\([\w:-]+\)$/.test(rule)) return 'skill-rule';
    const server = /^mcp__([\w-]+?)(?:__\*)?$/.exec(rule)?.[1];
    const instructs = newest?.loadout.parts.some(
      (part) =>
        part.kind === 'mcp-instructions' && context.items.ofPart(part) === context.items.find('server', server ?? ''),
    );
    if (instructs) return 'server-rule';
    if (DEFERRED_BY_TOOL_SEARCH.has(rule)) return newest?.loadout.kinds.has('deferred') ? 'deferred-tool' : null;
    return [...BUILT_IN_TOOLS.keys()].some((tool) => tool !== rule && tool.toLowerCase() === rule.toLowerCase())
      ? 'wrong-case'
      : null;
  }

  function overrideReason(name: string, value: unknown): Reason | null {
    if (context.items.find('skill', name)?.owner === 'plugin') return 'plugin-skill';
    return name === 'workflow-authoring' && (value === 'off' || value === 'user-invocable-only') ? unfolds : null;
  }

  const overridesPins =
    version !== null && (!clientHas(version, 'subagentModelIsDefault') || forcesSubagentModel(profile, version));
  const candidates: { key: string; name: string | null; reason: Reason | null }[] = [
    ...denyRules([file]).map((name) => ({ key: 'permissions.deny', name, reason: ruleReason(name) })),
    ...Object.entries(asObject(file.values.skillOverrides)).map(([name, value]) => ({
      key: 'skillOverrides',
      name,
      reason: overrideReason(name, value),
    })),
    { key: 'disableBundledSkills', name: null, reason: file.values.disableBundledSkills === true ? unfolds : null },
    {
      key: `env.${SUBAGENT_MODEL_VARIABLE}`,
      name: null,
      reason: overridesPins && valueAt(file.values, ['env', SUBAGENT_MODEL_VARIABLE]) ? 'overrides-pins' : null,
    },
  ];
  return candidates.flatMap(({ reason, ...setting }) => (reason ? [{ ...setting, reason }] : []));
}

function run(_: unknown, context: Evidence) {
  const files = new Map<string, [SettingsFile, Profile]>();
  for (const profile of context.installations.flatMap(allProfiles)) {
    for (const file of profile.settings) if (!files.has(file.path)) files.set(file.path, [file, profile]);
  }
  return {
    ignoredSettings: [...files.values()].flatMap(([{ path, problem }]) =>
      problem ? [{ file: path, ...problem }] : [],
    ),
    weakSettings: [...files.values()].flatMap(([file, profile]) =>
      weakSettings(context, file, profile).map((weak) => ({ file: file.path, ...weak })),
    ),
  };
}

type Data = DataOf<typeof run>;

export const settings: Audit<Data> = {
  id: 'settings',
  question: 'Do your settings do what they seem to?',
  run,
  answer({ ignoredSettings, weakSettings: weak }) {
    if (ignoredSettings.length > 0)
      return `No: the client ignores ${counted(ignoredSettings.length, 'settings file')} whole, deny rules included.`;
    return weak.length > 0
      ? `Not all: ${counted(weak.length, 'setting saves', 'settings save')} nothing or can backfire.`
      : 'As far as can be told: each file is strict JSON, and none holds a value that is known to void it or to backfire.';
  },
  findings: ({ ignoredSettings, weakSettings: weak }) => [
    ...ignoredSettings.map(
      ({ file, line, reason }): Finding => ({
        title: `The client ignores ${baseName(file)}`,
        evidence: `line ${line}: ${reason}`,
        unit: 'faults',
        fault: 'settings-ignored',
        value: 1,
        impact: 'its deny rules are off',
        advice: `Mend line ${line} of ${file}. Settings must be strict JSON, and one fault switches the whole file off.`,
      }),
    ),
    ...weak
      .filter(({ reason }) => BACKFIRES.includes(reason))
      .map(
        ({ file, key, name, reason }): Finding => ({
          title: `A setting backfires: ${name ?? key}`,
          evidence: `${key} in ${file}`,
          unit: 'faults',
          value: 1,
          impact: 'requests grow',
          advice: WORDING[reason],
        }),
      ),
  ],
  tables: {
    ignoredSettings: table({
      caption: 'Files that the client ignores',
      empty: 'No settings file is ignored.',
      rows: (data: Data) => data.ignoredSettings,
      columns: { file: ['File', 'path'], line: ['Line', 'number'], reason: ['Why', 'prose'] },
    }),
    weakSettings: table({
      caption: 'Settings that save nothing or backfire',
      empty: 'No setting is known to save nothing or to backfire.',
      rows: (data: Data) => data.weakSettings.map((row) => ({ ...row, effect: WORDING[row.reason] })),
      columns: {
        key: ['Setting', 'text'],
        name: ['Entry', 'text'],
        effect: ['Effect', 'prose'],
        file: ['File', 'path'],
      },
    }),
  },
};
