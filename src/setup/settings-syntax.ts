import { findNodeAtLocation, type JSONPath, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { asObject, isObject, type JsonObject, parseJson } from '../support/json.ts';

/** Why the client ignores a settings file. It never quotes the file, which may hold secrets. */
export interface SettingsProblem {
  line: number;
  reason: string;
}

type Check = (value: unknown) => boolean;
const isFlag: Check = (value) => typeof value === 'boolean';
const isText: Check = (value) => typeof value === 'string';
const oneOf =
  (...allowed: unknown[]): Check =>
  (value) =>
    allowed.includes(value);
const objectOf =
  (check: Check): Check =>
  (value) =>
    isObject(value) && Object.values(value).every(check);

/** Values that void the whole file when they are of the wrong kind. The client checks more keys than these. */
const CHECKS: [keys: string, check: Check][] = [
  ['cleanupPeriodDays', (value) => Number.isInteger(value) && Number(value) > 0],
  ['model agent outputStyle language apiKeyHelper plansDirectory', isText],
  ['env permissions sandbox attribution', isObject],
  ['statusLine', (value) => isText(asObject(value).type)],
  [
    'permissions.allow permissions.ask permissions.deny permissions.additionalDirectories enabledMcpjsonServers disabledMcpjsonServers',
    Array.isArray,
  ],
  [
    'permissions.defaultMode',
    oneOf('default', 'manual', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'),
  ],
  ['skillOverrides', objectOf(oneOf('on', 'name-only', 'user-invocable-only', 'off'))],
  ['enabledPlugins', objectOf((value) => isFlag(value) || Array.isArray(value))],
  [
    'disableWorkflows disableBundledSkills disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers',
    isFlag,
  ],
  [
    'autoMemoryEnabled spinnerTipsEnabled respectGitignore includeGitInstructions skipDangerousModePermissionPrompt sandbox.enabled',
    isFlag,
  ],
];
export const CHECKED_KEYS: ReadonlyMap<string, Check> = new Map(
  CHECKS.flatMap(([keys, check]) => keys.split(' ').map((key) => [key, check])),
);

export function valueAt(root: unknown, path: JSONPath): unknown {
  return path.reduce((value, key) => (Object.hasOwn(asObject(value), key) ? asObject(value)[key] : undefined), root);
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function syntaxProblem(text: string): SettingsProblem {
  if (text.includes('\0')) return { line: 1, reason: 'it is not saved as UTF-8' };
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const [first] = errors;
  if (!first) return { line: 1, reason: 'it is not a JSON object' };
  const code = printParseErrorCode(first.error);
  const before = text.slice(0, first.offset).trimEnd();
  if (before.endsWith(',') && /[\]}]/.test(text.charAt(first.offset)))
    return { line: lineAt(text, before.length), reason: 'it has a trailing comma' };
  const words = code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return {
    line: lineAt(text, first.offset),
    reason: code === 'InvalidCommentToken' ? 'it has a comment' : `it is not valid JSON (${words})`,
  };
}

/** Reads settings as the client does: all of them, or none. */
export function parseSettings(text: string): { values: JsonObject; problem: SettingsProblem | null } {
  const values = text.trim() === '' ? {} : parseJson(text);
  if (!isObject(values)) return { values: {}, problem: syntaxProblem(text) };
  for (const [key, check] of CHECKED_KEYS) {
    const value = valueAt(values, key.split('.'));
    if (value === undefined || check(value)) continue;
    const tree = parseTree(text);
    const offset = (tree && findNodeAtLocation(tree, key.split('.'))?.offset) ?? 0;
    return { values: {}, problem: { line: lineAt(text, offset), reason: `the value of ${key} is not valid` } };
  }
  return { values, problem: null };
}
