import { existsSync } from 'node:fs';
import path from 'node:path';
import { memoize, unique } from '../support/collections.ts';
import { asArray, asName, asObject, asText, asTexts, type JsonObject } from '../support/json.ts';
import { isFolder, namesIn, readJsonOrNothing } from '../support/read-files.ts';
import { type Agent, type Ownership, readAgents, readSkills, type Skill } from './definitions.ts';
import { type Hook, hooksIn } from './hooks.ts';
import { commandFiles, type Located, markdownFiles, ownSkill, skillFiles } from './layout.ts';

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
  /** The agent that its own settings make the main thread. */
  mainAgent: string | null;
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

const pathsUnder = (root: string, paths: unknown): string[] =>
  asTexts([paths].flat()).map((place) => path.resolve(root, place));

/** A manifest's paths add to `skills/`, and replace `commands/`. */
function skillsAndCommands(root: string, { skills, commands = 'commands' }: JsonObject): Located[] {
  const folders = unique([path.join(root, 'skills'), ...pathsUnder(root, skills)]);
  const listed = folders.flatMap((folder) =>
    folders.includes(path.dirname(folder)) ? [] : (ownSkill(folder) ?? skillFiles(folder)),
  );
  const named = Object.entries(asObject(commands)).flatMap(([name, command]) =>
    pathsUnder(root, asObject(command).source).map((file) => ({ file, segments: [name] })),
  );
  return [
    listed.length > 0 ? listed : (ownSkill(root) ?? []),
    pathsUnder(root, commands).flatMap(commandFiles),
    named,
  ].flat();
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
    skills: readSkills(skillsAndCommands(root, manifest), ownership, name),
    agents: readAgents(
      pathsUnder(root, manifest.agents ?? 'agents').flatMap((place) => markdownFiles(place)),
      ownership,
      name,
    ),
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
    mainAgent: asName(readJsonOrNothing(path.join(root, 'settings.json')).agent ?? asObject(manifest.settings).agent),
  };
}

/** Old versions stay in the cache, so only `installPath` is followed. A marketplace that is a folder is read in place. */
function installedPlugins(configDir: string): Plugin[] {
  const read = (name: string): JsonObject => readJsonOrNothing(path.join(configDir, 'plugins', name));
  const marketplaces = read('known_marketplaces.json');
  const entriesIn = memoize((folder: string) =>
    folder
      ? asArray(readJsonOrNothing(path.join(folder, '.claude-plugin', 'marketplace.json')).plugins).map(asObject)
      : [],
  );
  return Object.entries(asObject(read('installed_plugins.json').plugins)).flatMap(([key, installs]) => {
    const [, name, marketplace = ''] = /^(.*)@([^@]*)$/.exec(key) ?? [];
    const { installLocation, source } = asObject(marketplaces[marketplace]);
    const entry = entriesIn(asText(installLocation)).find((listed) => listed.name === name) ?? {};
    const inPlace = asObject(source).source === 'directory' ? pathsUnder(asText(installLocation), entry.source) : [];
    const candidates = [installs].flat().map(asObject);
    const cached = asText((candidates.find(({ scope }) => scope === 'user') ?? candidates[0])?.installPath);
    const root = inPlace.find(isFolder) ?? cached;
    return root ? [readPlugin(key, root, entry)] : [];
  });
}

const AMONG_SKILLS = '@skills-dir';

/** A folder under `skills/` that has a manifest is a plugin, and needs no installing. */
function pluginsAmongSkills(configDir: string): Plugin[] {
  return namesIn(path.join(configDir, 'skills')).flatMap((folder) => {
    const root = path.join(configDir, 'skills', folder);
    const name = asName(readJsonOrNothing(manifestFile(root)).name);
    return name === null ? [] : readPlugin(name + AMONG_SKILLS, root, {});
  });
}

export function isOnByDefault(pluginKey: string): boolean {
  return pluginKey.endsWith(AMONG_SKILLS);
}

/** The plugins of a config folder, enabled or not. */
export function readPlugins(configDir: string): Plugin[] {
  return [...installedPlugins(configDir), ...pluginsAmongSkills(configDir)];
}
