import path from 'node:path';
import { highestVersion } from '../catalog/client.ts';
import { memoize, unique } from '../support/collections.ts';
import { asCount, asName, asObject, asTexts, isObject, type JsonObject, parseJson } from '../support/json.ts';
import { isFolder, readJsonOrNothing, readText } from '../support/read-files.ts';
import { realPathOf } from '../support/write-whole.ts';
import { unapproved } from './approval.ts';
import { type Agent, type Ownership, readAgents, readSkills, type Skill } from './definitions.ts';
import { type Hook, hooksIn } from './hooks.ts';
import { commandFiles, markdownFiles, skillFiles } from './layout.ts';
import { clientStateFile, managedDir } from './locations.ts';
import { isOnByDefault, type Plugin, readPlugins, type Server } from './plugins.ts';
import { ancestry, existsHere, foldersOf, sharesLocalSettings, workTreeOf } from './project-root.ts';
import {
  deniedServers,
  listSetting,
  readManagedSettings,
  readSettingsFile,
  type Settings,
  type SettingsFile,
  setting,
} from './settings.ts';

/** What the client would load in one place. Of two items with one name, the first wins. */
export interface Profile {
  settings: Settings;
  /** Of the client that was last used here. */
  version: string | null;
  /** The project's folder and those above it whose skills and agents it has. */
  folders: string[];
  /** Where a change for this place alone goes. Null for a project folder that is not here. */
  file: string | null;
  /** That of the top of its repository, which holds here too on a current client. */
  rootFile: string | null;
  skills: Skill[];
  agents: Agent[];
  servers: Server[];
  hooks: Hook[];
  /** The agent that settings make the main thread. */
  mainAgent: string | null;
  /** Servers that settings or `/mcp` have switched off here. */
  serversOff: string[];
  /** Servers in a `.mcp.json` that the user never approved. A headless client would start them all the same. */
  unapprovedServers: string[];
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
  return Boolean(setting(settings, 'enabledPlugins', pluginKey) ?? isOnByDefault(pluginKey));
}

function skillsIn(root: string, owner: Ownership['owner']): Skill[] {
  return readSkills(
    [...skillFiles(path.join(root, 'skills')), ...commandFiles(path.join(root, 'commands'))],
    owned(owner),
  );
}

function agentsIn(root: string, owner: Ownership['owner']): Agent[] {
  return readAgents(markdownFiles(path.join(root, 'agents')), owned(owner));
}

/** A plugin's agent also answers to its bare name. */
function mainAgentOf(settings: Settings, enabled: Plugin[], agents: Agent[]): string | null {
  const wanted =
    asName(setting(settings, 'agent')) ?? enabled.findLast(({ mainAgent }) => mainAgent)?.mainAgent ?? null;
  if (wanted === null || agents.some(({ name }) => name === wanted)) return wanted;
  return enabled.flatMap((plugin) => plugin.agents).find(({ name }) => name.endsWith(`:${wanted}`))?.name ?? wanted;
}

/** Reads what is configured in a config folder and in each project, given the client version that it last ran. */
export function readInstallation(configDir: string, projects: ReadonlyMap<string, string | null>): Installation {
  const stateFile = clientStateFile(configDir);
  const state = readClientState(stateFile);
  const newestVersion = highestVersion([...projects.values()]);
  const managed = readManagedSettings(configDir, newestVersion);
  const user = readSettingsFile(path.join(configDir, 'settings.json'), 'user', newestVersion);
  // A plugin may be installed from two marketplaces, and the names of its parts then mean the one that is on.
  const isOn = ({ key }: Plugin): number => Number(isEnabled({ settings: [...managed, user] }, key));
  const plugins = readPlugins(configDir).sort((a, b) => isOn(b) - isOn(a));
  const managedRoot = path.join(managedDir(), '.claude');
  const shared = {
    managedAgents: agentsIn(managedRoot, 'managed'),
    skills: [...skillsIn(managedRoot, 'managed'), ...skillsIn(configDir, 'user')],
    pluginSkills: plugins.flatMap(({ skills }) => skills),
    agents: [...agentsIn(configDir, 'user'), ...plugins.flatMap(({ agents }) => agents)],
    servers: [...serversIn(state ?? {}, 'user'), ...plugins.flatMap(({ servers }) => servers)],
  };
  // Projects share parents, and so what is read there.
  const projectSettings = memoize((file: string) => readSettingsFile(file, 'project', newestVersion));
  const projectSkills = memoize((root: string) => skillsIn(root, 'project'));
  const projectAgents = memoize((root: string) => agentsIn(root, 'project'));
  const declaredServers = memoize((folder: string) =>
    serversIn(readJsonOrNothing(path.join(folder, '.mcp.json')), 'project'),
  );
  const hooksOf = memoize(({ values, path, level }: SettingsFile) => hooksIn(values.hooks, path, owned(level)));

  function profile(
    place: Pick<Profile, 'file' | 'rootFile' | 'version' | 'folders'>,
    files: string[],
    projectState: JsonObject,
  ): Profile {
    const { folders } = place;
    // In the home folder, a project's `.claude` is the user's own.
    const roots = folders
      .map((folder) => path.join(folder, '.claude'))
      .filter((root) => root !== configDir && isFolder(root));
    const settings = [...managed, ...files.filter((file) => file !== user.path).map(projectSettings), user];
    const declared = folders.slice(0, 1).flatMap(ancestry).flatMap(declaredServers);
    const agents = shared.managedAgents.concat(...roots.map(projectAgents), shared.agents);
    const enabled = plugins.filter(({ key }) => isEnabled({ settings }, key));
    return {
      ...place,
      settings,
      skills: shared.skills.concat(...roots.map(projectSkills), shared.pluginSkills),
      agents,
      mainAgent: mainAgentOf(settings, enabled, agents),
      servers: serversIn(projectState, 'project').concat(declared, shared.servers),
      hooks: [...settings.flatMap(hooksOf), ...enabled.flatMap(({ hooks }) => hooks)],
      serversOff: [
        ...deniedServers(settings),
        ...asTexts(projectState.disabledMcpServers),
        ...asTexts(projectState.disabledMcpjsonServers),
        ...listSetting(settings, 'disabledMcpjsonServers'),
      ],
      unapprovedServers: unapproved(unique(declared.map(({ name }) => name)), settings, projectState, folders.at(-1)),
    };
  }

  const everywhere = {
    ...profile({ file: null, rootFile: null, version: newestVersion, folders: [] }, [], {}),
    file: user.path,
  };
  const realUserFile = realPathOf(user.path);
  const states = asObject(state?.projects);

  function projectProfile(project: string, version: string | null): Profile {
    if (!existsHere(project)) return { ...everywhere, file: null, version };
    const folders = unique([project, ...foldersOf(project)]);
    const root = workTreeOf(project) ?? project;
    const localIn = (folder: string): string => path.join(folder, '.claude', 'settings.local.json');
    // The client writes to the first, and still reads the folder's own.
    const local = localIn(root !== project && sharesLocalSettings(root, version) ? root : project);
    const files = unique([local, localIn(project), path.join(project, '.claude', 'settings.json')]);
    // Projects that link to one file share it, and a change for one would reach them all.
    const real = realPathOf(local);
    const [own, roots] = [project, root].map((folder) => states[folder.replaceAll('\\', '/')]);
    const place = { file: real === realUserFile ? null : real, rootFile: realPathOf(localIn(root)), version, folders };
    return profile(place, files, asObject(own ?? roots));
  }

  return {
    configDir,
    stateFile,
    stateVariables: Object.keys(asObject(state?.env)),
    everywhere,
    projects: new Map([...projects].map(([project, version]) => [project, projectProfile(project, version)])),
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
