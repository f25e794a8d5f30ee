import { BUILT_IN_AGENTS, BUNDLED_SKILLS, HOOK_EVENTS } from '../catalog/client.ts';
import { WINDOWS } from '../catalog/compaction.ts';
import { FAMILIES, parseModel } from '../catalog/models.ts';
import { COMMON_PROGRAMS } from '../catalog/programs.ts';
import { BUILT_IN_TOOLS, isMcpTool } from '../catalog/tools.ts';
import { MEND_WORDS } from '../setup/faults/index.ts';
import { memoize } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { isObject } from '../support/json.ts';

/** Fields that hold only our own words. Every other text is private unless it is known to be public. */
const OWN_WORDS = new Set([
  'activity',
  'basis',
  'cause',
  'class',
  'detail',
  'drift',
  'evidence',
  'family',
  'habit',
  'harm',
  'key',
  'kind',
  'loses',
  'of',
  'owner',
  'pricesAsOf',
  'reason',
  'schemas',
  'source',
  'state',
  'verdict',
  'zone',
]);
const PUBLIC_NAMES = new Set([
  ...BUILT_IN_TOOLS.keys(),
  ...BUNDLED_SKILLS,
  ...BUILT_IN_AGENTS.keys(),
  ...HOOK_EVENTS,
  ...COMMON_PROGRAMS,
  ...FAMILIES,
  ...MEND_WORDS,
  ...WINDOWS.map(String),
  'system prompt',
  'first message',
  'unexplained',
  'subagents',
  'summary',
  'text',
  'thinking',
  'typed',
  'unknown',
  '(unknown)',
]);
const TIME_OR_VERSION = /^(?:\d{4}-\d\d-\d\dT[\d:.]+Z|\d{1,3}\.\d{1,3}\.\d{1,4})$/;
const ACTION_FIELDS = new Set(['id', 'decision', 'decisions', 'unseenDecisions', 'removedBy', 'trimmedBy']);
const PATH = /^(?:[A-Za-z]:)?[/\\]/;

function isPublic(text: string): boolean {
  return (
    PUBLIC_NAMES.has(text) ||
    TIME_OR_VERSION.test(text) ||
    (/^\w+ [\d.]+$/.test(text) && parseModel(text).version !== null && parseModel(text).label === text)
  );
}

/** A rebuild is named by its cause. Other text is named by the client's record type, unless a skill or hook made it. */
function hasOwnName({ kind, source, name }: Record<string, unknown>): boolean {
  return kind === 'reminder' || source === 'rebuilds' || (source === 'injected' && !String(name).includes(':'));
}

/** Replaces private names with aliases, which are stable for one `salt` and cannot be guessed without it. */
export function redact<Data>(data: Data, salt: string): Data {
  const mark = memoize((text: string) => digest(salt + text).slice(0, 6));

  function alias(text: string, field: string): string {
    if (OWN_WORDS.has(field)) return text.replace(/(?<=“)[^”]*/g, (name) => alias(name, 'name'));
    if (isPublic(text)) return text;
    if (ACTION_FIELDS.has(field))
      return text.replace(/(?<=^[a-z-]+:).*/s, (target) => (isPublic(target) ? target : mark(target)));
    const [, maker, name] = /^(skill|hook):(.*)/s.exec(text) ?? [];
    if (name !== undefined) return `${maker}:${alias(name, field)}`;
    if (isMcpTool(text)) return `mcp__${mark(text)}`;
    const prefix = /^(?:projects?|session)$/.test(field)
      ? field.replace(/s$/, '')
      : PATH.test(text)
        ? 'path'
        : 'private';
    return `${prefix}-${mark(text)}`;
  }

  function clean(value: unknown, field: string): unknown {
    if (typeof value === 'string') return alias(value, field);
    if (Array.isArray(value)) return value.map((item) => clean(item, field));
    if (!isObject(value)) return value;
    const isOwn = (key: string): boolean => key === 'name' && hasOwnName(value);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, isOwn(key) ? item : clean(item, key)]));
  }

  return clean(data, '') as Data;
}
