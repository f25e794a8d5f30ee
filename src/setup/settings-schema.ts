import schema from '../../data/settings.json';
import { currentClientHas } from '../catalog/client.ts';
import { asArray, asObject, isObject, type JsonObject } from '../support/json.ts';

type Check = (value: unknown, version: string | null) => boolean;

const isFlag = (value: unknown): boolean => typeof value === 'boolean';
const isText = (value: unknown): boolean => typeof value === 'string';
const isCommand = (value: unknown): boolean => asObject(value).type === 'command' && isText(asObject(value).command);
const oneOf =
  (allowed: unknown[]): Check =>
  (value) =>
    allowed.includes(value);

const KINDS: Record<keyof typeof schema.voidFileUnless, Check> = {
  flag: isFlag,
  text: isText,
  count: (value) => Number.isInteger(value) && Number(value) > 0,
  number: (value) => typeof value === 'number',
  share: (value) => typeof value === 'number' && value >= 0 && value <= 1,
  object: isObject,
  list: Array.isArray,
  texts: (value) => Array.isArray(value) && value.every(isText),
};

const NEEDED_BY_HOOK_TYPE: ReadonlyMap<unknown, string> = new Map(
  Object.entries({ command: 'command', prompt: 'prompt', agent: 'prompt', http: 'url', mcp_tool: 'tool' }),
);

function isHook(hook: unknown): boolean {
  const fields = asObject(hook);
  const needed = NEEDED_BY_HOOK_TYPE.get(fields.type);
  const { timeout = 1, async = false } = fields;
  return needed !== undefined && isText(fields[needed]) && typeof timeout === 'number' && timeout > 0 && isFlag(async);
}

/** Whether the client can load every hook of one event. */
export function areHooks(groups: unknown): boolean {
  const isGroup = ({ matcher = '', hooks }: JsonObject): boolean =>
    isText(matcher) && Array.isArray(hooks) && hooks.every(isHook);
  return Array.isArray(groups) && groups.map(asObject).every(isGroup);
}

/** These hooks may guard what the same file allows, so the client takes the file only with them. */
const GUARD_EVENTS = ['PreToolUse', 'PermissionRequest'];

/** Values that void the whole file when they are of the wrong kind. The client checks more keys than these. */
export const CHECKED_KEYS: ReadonlyMap<string, Check> = new Map<string, Check>([
  ...Object.entries(schema.voidFileUnless).flatMap(([kind, keys]) =>
    keys.map((key) => [key, KINDS[kind as keyof typeof KINDS]] as const),
  ),
  ...Object.entries(schema.voidFileUnlessOneOf).map(([key, allowed]) => [key, oneOf(allowed)] as const),
  ...GUARD_EVENTS.map((event) => [`hooks.${event}`, (groups: unknown) => areHooks(groups ?? [])] as const),
  [
    'attribution',
    (value, version) => isObject(value) || (isFlag(value) && currentClientHas(version, 'attributionFlag')),
  ],
  ['statusLine', isCommand],
  ['fileSuggestion', isCommand],
  ['spinnerVerbs', (value) => isText(asObject(value).mode)],
  ['enabledPlugins', isObject],
  ['skillOverrides', isObject],
]);

/** The same for each value under a key. */
const CHECKED_MEMBERS: Record<string, Check> = {
  enabledPlugins: (value) => isFlag(value) || Array.isArray(value),
  skillOverrides: oneOf(['on', 'name-only', 'user-invocable-only', 'off']),
};

export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce((value, key) => (Object.hasOwn(asObject(value), key) ? asObject(value)[key] : undefined), root);
}

export interface InvalidValue {
  /** Never a name that the user chose. */
  key: string;
  path: string[];
  /** What it stands for, where it is only in quotes by mistake. */
  meant: boolean | number | null;
}

/** The flag or whole number that text such as `"true"` spells. */
export function unquoted(value: unknown): boolean | number | null {
  return typeof value === 'string' && /^(?:true|false|[1-9]\d{0,8})$/.test(value) ? JSON.parse(value) : null;
}

const CHECKS = [...CHECKED_KEYS].map(([key, check]) => ({ key, path: key.split('.'), check }));

/** The values for which a client would ignore the whole file. */
export function invalidValues(values: JsonObject, version: string | null): InvalidValue[] {
  const members = Object.entries(CHECKED_MEMBERS).flatMap(([key, check]) =>
    Object.keys(asObject(values[key])).map((name) => ({ key, path: [key, name], check })),
  );
  const misplacedGuards = GUARD_EVENTS.filter((event) => asArray(values[event]).length > 0);
  return [
    ...[...CHECKS, ...members].flatMap(({ key, path, check }) => {
      const value = valueAt(values, path);
      if (value === undefined || check(value, version)) return [];
      const meant = unquoted(value);
      return { key, path, meant: check(meant, version) ? meant : null };
    }),
    ...misplacedGuards.map((key) => ({ key, path: [key], meant: null })),
  ];
}
