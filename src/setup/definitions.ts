import { SKILL_LISTING } from '../catalog/client.ts';
import { BUILT_IN_TOOLS, isMcpTool, toolIn } from '../catalog/tools.ts';
import { unique } from '../support/collections.ts';
import { asArray, asName, asObject, asText } from '../support/json.ts';
import { readTextOrNothing } from '../support/read-files.ts';
import { FRONTMATTER, fieldNames, frontmatterField, listField } from './frontmatter.ts';
import { type Hook, hooksIn } from './hooks.ts';
import type { Located } from './layout.ts';

export interface Ownership {
  owner: 'built-in' | 'user' | 'project' | 'plugin' | 'managed' | 'connector' | 'synced' | 'unknown';
  /** The plugin's key in `enabledPlugins`. */
  plugin: string | null;
}

export interface Skill extends Ownership {
  /** Its folder's name, which settings and transcripts use. */
  name: string;
  /** A different `name` in its frontmatter. A `Skill` call may use either. */
  alias: string | null;
  file: string;
  /** Of what the listing shows when it has room. The body is loaded only on use. */
  descriptionChars: number;
  /** The agent that it runs in. */
  agent: string | null;
  /** Its `allowed-tools`. */
  tools: string[];
  hooks: Hook[];
}

export interface Agent extends Ownership {
  name: string;
  file: string;
  /** Null where it inherits. */
  model: string | null;
  /** `model: inherit` also beats the default for subagents. */
  saysInherit: boolean;
  preloads: string[];
  /** As written, such as `Read`, `Agent(scout)` or `mcp__wiki__*`. Null without a `tools:` key. */
  tools: string[] | null;
  /** The names under `mcpServers`. */
  servers: string[];
  hooks: Hook[];
  /** It sets `autoCompactWindow` for itself. */
  hasOwnWindow: boolean;
}

function descriptionChars(text: string): number {
  const firstLine = /\S.*/.exec(text.replace(FRONTMATTER, ''))?.[0] ?? '';
  const description = [
    asText(frontmatterField(text, 'description')).trim() || firstLine,
    asText(frontmatterField(text, 'when_to_use')),
  ];
  return Math.min(description.filter(Boolean).join(' - ').length, SKILL_LISTING.maxDescriptionChars);
}

/** `namespace` is a plugin's name, which goes before those of its parts. */
export function readSkills(files: Located[], ownership: Ownership, namespace?: string): Skill[] {
  return files.flatMap(({ file, segments, namesItself }) => {
    const text = readTextOrNothing(file);
    if (text === undefined) return [];
    const steps = namespace === undefined ? segments : [namespace, ...segments];
    const stated = asName(frontmatterField(text, 'name'));
    const byPlace = steps.join(':');
    const byItself = stated === null || stated === byPlace ? byPlace : steps.with(-1, stated).join(':');
    const name = namesItself ? byItself : byPlace;
    return {
      name,
      alias: byItself === name ? null : byItself,
      file,
      ...ownership,
      descriptionChars: descriptionChars(text),
      agent: asName(frontmatterField(text, 'agent')),
      tools: listField(text, 'allowed-tools') ?? [],
      hooks: hooksIn(frontmatterField(text, 'hooks'), file, ownership),
    };
  });
}

/** The tools that an agent's or a skill's file asks for: in its text, or under any spelling of a key that lists them. */
export function toolsNamedIn({ file }: Agent | Skill): string[] {
  const text = readTextOrNothing(file) ?? '';
  const prompt = text.replace(FRONTMATTER, '');
  const keys = fieldNames(text).filter((key) => /^(?:allowed[-_]?)?tools$/i.test(key));
  const words = [
    ...keys.flatMap((key) => listField(text, key) ?? []),
    ...(prompt.match(/\b(?:mcp__[\w-]+|[A-Z]\w+)/g) ?? []),
    ...(/\bskill\b|`\/[\w:-]+`/.test(prompt) ? ['Skill'] : []),
  ];
  return unique(words.map(toolIn).filter((word) => BUILT_IN_TOOLS.has(word) || isMcpTool(word)));
}

export function readAgents(files: Located[], ownership: Ownership, namespace?: string): Agent[] {
  return files.flatMap(({ file, segments }) => {
    const text = readTextOrNothing(file);
    if (text === undefined) return [];
    const stated = asName(frontmatterField(text, 'name'));
    // Only a plugin's agent goes by its folders, and may go by its file's name.
    const name =
      namespace === undefined ? stated : [namespace, ...segments.slice(0, -1), stated ?? segments.at(-1)].join(':');
    if (name === null) return [];
    const model = asName(frontmatterField(text, 'model'));
    const saysInherit = model?.toLowerCase() === 'inherit';
    // An entry names a configured server, or defines one under its name.
    const servers = asArray(frontmatterField(text, 'mcpServers')).flatMap((entry) =>
      typeof entry === 'string' ? entry : Object.keys(asObject(entry)),
    );
    return {
      name,
      ...ownership,
      file,
      model: saysInherit ? null : model,
      saysInherit,
      preloads: listField(text, 'skills') ?? [],
      tools: listField(text, 'tools'),
      servers,
      hooks: hooksIn(frontmatterField(text, 'hooks'), file, ownership),
      hasOwnWindow: typeof frontmatterField(text, 'autoCompactWindow') === 'number',
    };
  });
}
