import { realpathSync } from 'node:fs';
import path from 'node:path';
import { SKILL_LISTING } from '../catalog/client.ts';
import { asArray, asName, asObject, asText } from '../support/json.ts';
import { isFolder, namesIn, readTextOrNothing } from '../support/read-files.ts';
import { FRONTMATTER, frontmatterField, listField } from './frontmatter.ts';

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
  disallowedTools: string[];
  /** The names under `mcpServers`. */
  servers: string[];
}

/** Markdown files at any depth, each with its path below `folder`. */
function markdownFiles(folder: string, seen = new Set<string>()): { file: string; segments: string[] }[] {
  if (!isFolder(folder) || seen.has(realpathSync(folder))) return [];
  seen.add(realpathSync(folder));
  return namesIn(folder).flatMap((name) => {
    const file = path.join(folder, name);
    if (name.endsWith('.md')) return [{ file, segments: [name.slice(0, -3)] }];
    return markdownFiles(file, seen).map((found) => ({ ...found, segments: [name, ...found.segments] }));
  });
}

function skillFrom(file: string, text: string, prefix: string, ownName: string, ownership: Ownership): Skill {
  const firstLine = /\S.*/.exec(text.replace(FRONTMATTER, ''))?.[0] ?? '';
  const description = [
    asText(frontmatterField(text, 'description')).trim() || firstLine,
    asText(frontmatterField(text, 'when_to_use')),
  ];
  const descriptionChars = Math.min(description.filter(Boolean).join(' - ').length, SKILL_LISTING.maxDescriptionChars);
  const name = prefix + ownName;
  const stated = asName(frontmatterField(text, 'name'));
  return {
    name,
    alias: stated === null || stated === ownName || stated === name ? null : prefix + stated,
    file,
    ...ownership,
    descriptionChars,
    agent: asName(frontmatterField(text, 'agent')),
    tools: listField(text, 'allowed-tools') ?? [],
  };
}

/** The skills and commands under a `.claude` or plugin folder. */
export function readSkills(root: string, ownership: Ownership, prefix = ''): Skill[] {
  const skills = namesIn(path.join(root, 'skills')).map((name) => ({
    file: path.join(root, 'skills', name, 'SKILL.md'),
    segments: [name],
  }));
  return [...skills, ...markdownFiles(path.join(root, 'commands'))].flatMap(({ file, segments }) => {
    const text = readTextOrNothing(file);
    return text === undefined ? [] : [skillFrom(file, text, prefix, segments.join(':'), ownership)];
  });
}

export function readAgents(root: string, ownership: Ownership, prefix = ''): Agent[] {
  return markdownFiles(path.join(root, 'agents')).flatMap(({ file, segments }) => {
    const text = readTextOrNothing(file) ?? '';
    // Only a plugin's agent may go by its file's name.
    const name = asName(frontmatterField(text, 'name')) ?? (prefix ? segments.at(-1) : undefined);
    if (name === undefined) return [];
    const model = asName(frontmatterField(text, 'model'));
    const saysInherit = model?.toLowerCase() === 'inherit';
    // An entry names a configured server, or defines one under its name.
    const servers = asArray(frontmatterField(text, 'mcpServers')).flatMap((entry) =>
      typeof entry === 'string' ? entry : Object.keys(asObject(entry)),
    );
    return {
      name: prefix + name,
      ...ownership,
      file,
      model: saysInherit ? null : model,
      saysInherit,
      preloads: listField(text, 'skills') ?? [],
      tools: listField(text, 'tools'),
      disallowedTools: listField(text, 'disallowedTools') ?? [],
      servers,
    };
  });
}
