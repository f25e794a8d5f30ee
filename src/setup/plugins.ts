import { existsSync } from 'node:fs';
import path from 'node:path';
import { memoize, unique } from '../support/collections.ts';
import { asArray, asName, asObject, asText, type JsonObject } from '../support/json.ts';
import { readJsonOrNothing } from '../support/read-files.ts';
import { type Agent, type Ownership, readAgents, readSkills, type Skill } from './definitions.ts';
import { type Hook, hooksIn } from './hooks.ts';

export interface Server extends Ownership {
  /** As `deniedMcpServers` and the instructions name it. */
  name: string;
}

export interface Plugin {
  /** `name@marketplace`, as in `enabledPlugins`. */
  key: string;
  /** The manifest's name, which its skills, agents and servers go by. */
  name: string;
  skills: Skill[];
  agents: Agent[];
  servers: Server[];
  hooks: Hook[];
  /** It has a part that works without any call, so calls cannot show that it is unused. */
  worksUnseen: boolean;
  dependencies: string[];
}

const UNSEEN_KEYS = [
  'hooks',
  'lspServers',
  'outputStyles',
  'themes',
  'monitors',
  'channels',
  'workflows',
  'settings',
  'experimental',
];
const UNSEEN_FILES = ['hooks', '.lsp.json', 'output-styles', 'themes', 'monitors', 'workflows', 'bin', 'settings.json'];

const manifestFile = (root: string): string => path.join(root, '.claude-plugin', 'plugin.json');

/** A manifest gives a part inline or as paths, on top of its usual file. Either may be wrapped in its key. */
function declared(
  root: string,
  manifest: JsonObject,
  key: string,
  usualFile: string,
): { file: string; entries: JsonObject }[] {
  const sources = [usualFile, manifest[key]]
    .flat()
    .map((source) => (typeof source === 'string' ? path.resolve(root, source) : source));
  return unique(sources).map((source) => {
    const [file, value] =
      typeof source === 'string' ? [source, readJsonOrNothing(source)] : [manifestFile(root), asObject(source)];
    return { file, entries: asObject(value[key] ?? value) };
  });
}

function readPlugin(key: string, root: string, marketplaceEntry: JsonObject): Plugin {
  const manifest = { ...marketplaceEntry, ...readJsonOrNothing(manifestFile(root)) };
  const name = asName(manifest.name) ?? key.replace(/@[^@]*$/, '');
  const ownership: Ownership = { owner: 'plugin', plugin: key };
  const servers = new Set(
    declared(root, manifest, 'mcpServers', '.mcp.json').flatMap(({ entries }) => Object.keys(entries)),
  );
  return {
    key,
    name,
    skills: readSkills(root, ownership, `${name}:`),
    agents: readAgents(root, ownership, `${name}:`),
    servers: [...servers].map((server) => ({ name: `plugin:${name}:${server}`, ...ownership })),
    hooks: declared(root, manifest, 'hooks', 'hooks/hooks.json').flatMap(({ file, entries }) =>
      hooksIn(entries, file, ownership),
    ),
    worksUnseen:
      !existsSync(root) ||
      UNSEEN_KEYS.some((part) => part in manifest) ||
      UNSEEN_FILES.some((file) => existsSync(path.join(root, file))),
    dependencies: asArray(manifest.dependencies).map((entry) =>
      asText(asObject(entry).name ?? entry).replace(/@.*/, ''),
    ),
  };
}

/** Installed plugins, enabled or not. Old versions stay in the cache, so only `installPath` is followed. */
export function readPlugins(configDir: string): Plugin[] {
  const read = (name: string): JsonObject => readJsonOrNothing(path.join(configDir, 'plugins', name));
  const marketplaces = read('known_marketplaces.json');
  const entriesOf = memoize((marketplace: string) => {
    const folder = asText(asObject(marketplaces[marketplace]).installLocation);
    return folder
      ? asArray(readJsonOrNothing(path.join(folder, '.claude-plugin', 'marketplace.json')).plugins).map(asObject)
      : [];
  });
  return Object.entries(asObject(read('installed_plugins.json').plugins)).flatMap(([key, installs]) => {
    const candidates = [installs].flat().map(asObject);
    const root = asText((candidates.find(({ scope }) => scope === 'user') ?? candidates[0])?.installPath);
    const [, name, marketplace = ''] = /^(.*)@([^@]*)$/.exec(key) ?? [];
    return root ? [readPlugin(key, root, entriesOf(marketplace).find((entry) => entry.name === name) ?? {})] : [];
  });
}
