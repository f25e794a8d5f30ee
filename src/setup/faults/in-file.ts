import schema from '../../../data/settings.json';
import { HOOK_EVENTS } from '../../catalog/client.ts';
import { COMPACTION, WINDOWS } from '../../catalog/compaction.ts';
import { miscasedTool } from '../../catalog/tools.ts';
import { number } from '../../support/format.ts';
import { asArray, asObject, isObject, parseJson } from '../../support/json.ts';
import { readTextOrNothing } from '../../support/read-files.ts';
import { isValidWindow } from '../compaction.ts';
import type { SettingsFile } from '../settings.ts';
import { areHooks, invalidValues, unquoted, valueAt } from '../settings-schema.ts';
import { lineOf, type SettingsProblem, syntaxProblem } from '../settings-syntax.ts';
import { type Fault, fault, type Reason } from './fault.ts';

/** A fault at a key of a settings file, or at a member of the list there. */
export function faultAt(file: SettingsFile, path: (string | number)[], reason: Reason, more?: Partial<Fault>): Fault {
  const key = path.filter((step) => typeof step === 'string').join('.');
  const found = fault({ file: file.path, line: lineOf(file.text, path), key, reason, ...more });
  // An organisation's settings are not the user's to edit.
  return file.level === 'managed' ? { ...found, mend: null } : found;
}

const worded = ({ line, reason }: SettingsProblem): Partial<Fault> => ({
  line,
  detail: `${reason.replace(/^it/, 'It')}.`,
});

function whyIgnored(file: SettingsFile, problem: SettingsProblem, version: string | null): Fault[] {
  const invalid = invalidValues(asObject(parseJson(file.text)), version);
  if (invalid.length === 0) return [fault({ file: file.path, key: '', reason: 'file-ignored', ...worded(problem) })];
  return invalid.map(({ key, path, meant }) =>
    faultAt(file, path, 'file-ignored', {
      key,
      name: key === path.join('.') ? null : path.at(-1),
      detail: meant === null ? 'This value is not valid.' : 'This value must not be in quotes.',
      mend: meant === null ? null : { path, value: meant, append: false },
    }),
  );
}

const ACCEPTED: [key: string, accepts: (value: unknown) => boolean, what: string][] = [
  [
    'autoCompactWindow',
    isValidWindow,
    `a number from ${number(COMPACTION.smallestWindow)} to ${number(COMPACTION.largestWindow)}`,
  ],
  ['bashOutputMaxChars', (value) => Number.isInteger(value) && Number(value) > 0, 'a whole number'],
  ['hooks', isObject, 'an object of events'],
  ['deniedMcpServers', Array.isArray, 'a list'],
  ...Object.entries(schema.ignoredUnlessOneOf).map(([key, allowed]): (typeof ACCEPTED)[number] => [
    key,
    (value) => allowed.some((choice) => choice === value),
    `one of ${allowed.join(', ')}`,
  ]),
];

function ignoredValues(file: SettingsFile): Fault[] {
  return ACCEPTED.flatMap(([key, accepts, what]) => {
    const value = file.values[key];
    if (value === undefined || accepts(value)) return [];
    const meant = unquoted(value);
    // A window that small loses much detail, so whether it should start to hold is the user's to say.
    const isRisky = key === 'autoCompactWindow' && Number(meant) < Math.min(...WINDOWS);
    const mend = accepts(meant) && !isRisky ? { path: [key], value: meant, append: false } : null;
    return faultAt(file, [key], 'invalid-value', {
      detail: `It takes ${what}${accepts(meant) ? ', without quotes' : ''}.`,
      mend,
    });
  });
}

const BELONGS_IN = {
  allow: 'permissions.allow',
  allowedTools: 'permissions.allow',
  deny: 'permissions.deny',
  disallowedTools: 'permissions.deny',
  mcpServers: '.mcp.json',
};

function misplacedKeys(file: SettingsFile): Fault[] {
  return Object.entries(BELONGS_IN)
    .filter(([key]) => Object.keys(file.values[key] ?? {}).length > 0)
    .map(([key, place]) => faultAt(file, [key], 'misplaced-key', { detail: `Its entries belong in ${place}.` }));
}

const WELL_FORMED_RULE = /^[^()]+(?:\([\s\S]+\))?$/;

/** A rule's argument may hold a secret, so only its line and its tool are given. */
function skippedRules(file: SettingsFile, list: string): Fault[] {
  return asArray(valueAt(file.values, ['permissions', list])).flatMap((rule, index) => {
    const path = ['permissions', list, index];
    if (typeof rule !== 'string' || !WELL_FORMED_RULE.test(rule.trim())) return faultAt(file, path, 'malformed-entry');
    const [name = ''] = rule.split('(');
    const meant = miscasedTool(name);
    return meant ? faultAt(file, path, 'wrong-case', { name, detail: `The tool is ${meant}.` }) : [];
  });
}

function skippedHooks(file: SettingsFile): Fault[] {
  return Object.entries(asObject(file.values.hooks)).flatMap(([event, groups]) => {
    const meant = HOOK_EVENTS.find((known) => known.toLowerCase() === event.toLowerCase());
    // Any other event may be newer than this audit.
    if (meant === undefined || (meant === event && areHooks(groups))) return [];
    return meant === event
      ? faultAt(file, ['hooks', event], 'malformed-entry')
      : faultAt(file, ['hooks', event], 'wrong-case', { detail: `The event is ${meant}.` });
  });
}

/** What the client does not read in one settings file, whatever the others say. */
export function faultsInFile(file: SettingsFile, version: string | null): Fault[] {
  if (file.problem) return whyIgnored(file, file.problem, version);
  return [
    ...ignoredValues(file),
    ...misplacedKeys(file),
    ...['deny', 'ask', 'allow'].flatMap((list) => skippedRules(file, list)),
    ...skippedHooks(file),
    ...asArray(file.values.deniedMcpServers).flatMap((entry, index) =>
      isObject(entry)
        ? []
        : faultAt(file, ['deniedMcpServers', index], 'malformed-entry', { detail: 'Write {"serverName": "…"}.' }),
    ),
  ];
}

/** A `.mcp.json` is strict JSON too. */
export function faultsInServers(file: string): Fault[] {
  const text = readTextOrNothing(file) ?? '';
  if (text.trim() === '' || isObject(parseJson(text))) return [];
  return [fault({ file, key: 'mcpServers', reason: 'servers-ignored', ...worded(syntaxProblem(text)) })];
}
