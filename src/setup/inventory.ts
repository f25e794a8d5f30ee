import path from 'node:path';
import { unique } from '../support/collections.ts';
import { asCount, asObject, asTexts, isObject, type JsonObject, parseJson } from '../support/json.ts';
import { readJsonOrNothing, readText } from '../support/read-files.ts';
import { realPathOf } from '../support/write-whole.ts';
import { type Agent, type Ownership, readAgents, readSkills, type Skill } from './definitions.ts';
import { type Hook, hooksIn } from './hooks.ts';
import { clientStateFile, managedDir } from './locations.ts';
import { type Plugin, readPlugins, type Server } from './plugins.ts';
import { existsHere, localSettingsFile } from './project-root.ts';
import { deniedServers, readManagedSettings, readSettingsFile, type Settings, setting } from './settings.ts';

/** What the client would load in one place. Of two items with one name, the first wins. */
export interface Profile {
  settings: Settings;
  /** Where a change for this place alone goes. Null for a project folder that is not here. */
  file: string | null;
  skills: Skill[];
  agents: Agent[];
  servers: Server[];
  hooks: Hook[];
  /** Servers that settings or `/mcp` have switched off here. */
  serversOff: string[];
}

/** One config folder, as it is now. */
export interface Installation {
  configDir: string;
  /** Its `.claude.json`. */
  stateFile: string;
  /** The names of the variables that it sets. */
  stateVariables: string[];
  /** What holds in every project. */
  everywhere: Profile & { file: string };
  projects: ReadonlyMap<string, Profile>;
  plugins: Plugin[];
  /** When the client last counted a use, by `skill <name>` or `plugin <key>`. Null if its file cannot be read. */
  lastCounted: ReadonlyMap<string, number> | null;
}

const owned = (owner: Ownership['owner']): Ownership => ({ owner, plugin: null });

function serversIn({ mcpServers }: JsonObject, owner: Ownership['owner']): Server[] {
  return Object.keys(asObject(mcpServers)).map((name) => ({ name, ...owned(owner) }));
}

function readClientState(file: string): JsonObject | null {
  try {
    const state = parseJson(readText(file)?.trim() || '{}');
    return isObject(state) ? state : null;
  } catch {
    return null;
  }
}

function countersIn(state: JsonObject): Map<string, number> {
  const counters = (kind: string, usage: unknown): [string, number][] =>
    Object.entries(asObject(usage))
      // A plugin's `lastUsedAt` is set even while its count is 0.
      .filter(([, counter]) => asCount(asObject(counter).usageCount))
      .map(([name, counter]) => [`${kind} ${name}`, Number(asObject(counter).lastUsedAt) || Number.POSITIVE_INFINITY]);
  return new Map([...counters('skill', state.skillUsage), ...counters('plugin', state.pluginUsage)]);
}

export function isEnabled({ settings }: Pick<Profile, 'settings'>, pluginKey: string): boolean {
  return Boolean(setting(settings, 'enabledPlugins', pluginKey));
}

/** Reads what is configured in a config folder and in each of the projects. */
export function readInstallation(configDir: string, projects: Iterable<string>): Installation {
  const stateFile = clientStateFile(configDir);
  const state = readClientState(stateFile);
  const plugins = readPlugins(configDir);
  const managed = readManagedSettings(configDir);
  const user = readSettingsFile(path.join(configDir, 'settings.json'), 'user');
  const managedRoot = path.join(managedDir(), '.claude');
  const shared = {
    managedAgents: readAgents(managedRoot, owned('managed')),
    skills: [...readSkills(managedRoot, owned('managed')), ...readSkills(configDir, owned('user'))],
    agents: [...readAgents(configDir, owned('user')), ...plugins.flatMap(({ agents }) => agents)],
    servers: [...serversIn(state ?? {}, 'user'), ...plugins.flatMap(({ servers }) => servers)],
  };

  function profile(file: string | null, folders: string[], projectState: JsonObject): Profile {
    // In the home folder, a project's `.claude` is the user's own.
    const roots = folders.map((folder) => path.join(folder, '.claude')).filter((root) => root !== configDir);
    // In a subfolder of a repository, the client reads the root's local settings and the folder's own.
    const localFiles = folders.toReversed().map((folder) => path.join(folder, '.claude', 'settings.local.json'));
    const projectFiles = [...localFiles, ...roots.slice(0, 1).map((root) => path.join(root, 'settings.json'))];
    const settings = [...managed, ...projectFiles.map((name) => readSettingsFile(name, 'project')), user];
    const projectServers = [
      projectState,
      ...folders.map((folder) => readJsonOrNothing(path.join(folder, '.mcp.json'))),
    ];
    return {
      settings,
      file,
      skills: [
        ...shared.skills,
        ...roots.flatMap((root) => readSkills(root, owned('project'))),
        ...plugins.flatMap(({ skills }) => skills),
      ],
      agents: [
        ...shared.managedAgents,
        ...roots.flatMap((root) => readAgents(root, owned('project'))),
        ...shared.agents,
      ],
      servers: [...projectServers.flatMap((source) => serversIn(source, 'project')), ...shared.servers],
      hooks: [
        ...settings.flatMap(({ values, level }) => hooksIn(values.hooks, owned(level))),
        ...plugins.filter(({ key }) => isEnabled({ settings }, key)).flatMap(({ hooks }) => hooks),
      ],
      serversOff: [
        ...deniedServers(settings),
        ...asTexts(projectState.disabledMcpServers),
        ...asTexts(setting(settings, 'disabledMcpjsonServers')),
      ],
    };
  }

  const everywhere = { ...profile(null, [], {}), file: user.path };
  const projectProfile = (project: string): Profile => {
    if (!existsHere(project)) return { ...everywhere, file: null };
    const file = localSettingsFile(project);
    const root = path.dirname(path.dirname(file));
    const states = asObject(state?.projects);
    // Projects that link to one file share it, and a change for one would reach them all.
    const real = realPathOf(file);
    const ownFile = real === realPathOf(user.path) ? null : real;
    return profile(ownFile, unique([project, root]), asObject(states[project.replaceAll('\\', '/')] ?? states[root]));
  };
  return {
    configDir,
    stateFile,
    stateVariables: Object.keys(asObject(state?.env)),
    everywhere,
    projects: new Map([...projects].map((project) => [project, projectProfile(project)])),
    plugins,
    lastCounted: state && countersIn(state),
  };
}

export function profileFor(installation: Installation, project: string | null): Profile {
  return installation.projects.get(project ?? '') ?? installation.everywhere;
}

export function allProfiles({ everywhere, projects }: Installation): Profile[] {
  return [everywhere, ...[...projects.values()].filter(({ file }) => file !== null)];
}
