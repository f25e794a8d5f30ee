import { BUILT_IN_AGENTS, BUNDLED_SKILLS, isSyncedSkill } from '../catalog/client.ts';
import { BUILT_IN_TOOLS, isMcpTool, wireName } from '../catalog/tools.ts';
import type { LoadedPart } from '../gather/startup-parts.ts';
import type { UseRow } from '../gather/uses.ts';
import type { Ownership } from '../setup/definitions.ts';
import { allProfiles, type Installation } from '../setup/inventory.ts';
import { unique } from '../support/collections.ts';
import type { PartKind } from '../transcript/facts.ts';
import type { Loadout, Transcript } from './transcript.ts';

export type ItemKind = 'tool' | 'skill' | 'agent' | 'server' | 'plugin';

export interface Use {
  transcript: Transcript;
  count: number;
  lastAt: number;
  how: UseRow['how'];
}

/** A row can carry a wrong date, but no use is older than its conversation. 0 for a use with no time. */
export function timeOfUse({ lastAt, transcript }: Use): number {
  return lastAt && Math.max(lastAt, transcript.startedAt);
}

/** 0 where no use has a time. */
export function lastUseOf(uses: readonly Use[]): number {
  return uses.reduce((last, use) => Math.max(last, timeOfUse(use)), 0);
}

/** Anything that can be loaded and used. A server also stands for its tools, and a plugin for its parts. */
export interface Item extends Ownership {
  kind: ItemKind;
  name: string;
  /** Over all stored history, and within the filter. */
  uses: Use[];
  shownUses: Use[];
  /** Uses of a name that this item shares with the one that they are counted for. */
  possibleUses: Use[];
  /** Those that have it, if only by name, and those that have it in full. */
  loadouts: Set<Loadout>;
  loadoutsInFull: Set<Loadout>;
  /** The characters that it takes in each. */
  charsIn: Map<Loadout, number>;
  /** The largest that any one part of it has been. */
  largestChars: number;
  /** The projects in which it has ever been loaded. */
  projects: Set<string | null>;
  /** Itself, then its server and its plugin. */
  lineage: Item[];
}

const ITEM_OF_PART: Partial<Record<PartKind, ItemKind>> = {
  tool: 'tool',
  surfaced: 'tool',
  deferred: 'tool',
  'mcp-instructions': 'server',
  skill: 'skill',
  agent: 'agent',
};

/** Joins what transcripts name to what is configured, so that each name has one item and one owner. */
export class Items {
  private readonly items: Record<ItemKind, Map<string, Item>> = {
    tool: new Map(),
    skill: new Map(),
    agent: new Map(),
    server: new Map(),
    plugin: new Map(),
  };
  private readonly aliases = new Map<string, Item>();
  private readonly pluginKeys: ReadonlyMap<string, string>;
  /** Known servers by the prefix of their tools' names, longest first. */
  private readonly serverPrefixes: [prefix: string, name: string][] = [];

  constructor(installations: readonly Installation[], transcriptsByLoadout: ReadonlyMap<Loadout, Transcript[]>) {
    const plugins = installations.flatMap((installation) => installation.plugins);
    this.pluginKeys = new Map(plugins.toReversed().map(({ name, key }) => [name, key]));
    for (const { key } of plugins) this.get('plugin', key, { owner: 'user', plugin: null });
    for (const { skills, agents, servers } of installations.flatMap(allProfiles)) {
      for (const skill of skills) {
        const item = this.get('skill', skill.name, skill);
        if (skill.alias !== null) this.aliases.set(skill.alias, item);
      }
      for (const agent of agents) this.get('agent', agent.name, agent);
      for (const server of servers) this.get('server', server.name, server);
    }
    for (const [name, { onlyIfSeen }] of BUILT_IN_TOOLS) if (!onlyIfSeen) this.get('tool', name);
    // A tool's name cannot be split back into its server's, so the servers' own names come first.
    for (const { parts } of transcriptsByLoadout.keys())
      for (const part of parts) if (part.kind === 'mcp-instructions') this.ofPart(part);
    for (const { name } of this.ofKind('server')) this.serverPrefixes.push([`mcp__${wireName(name)}__`, name]);
    this.serverPrefixes.sort(([a], [b]) => b.length - a.length);
    for (const [loadout, transcripts] of transcriptsByLoadout) this.addLoadout(loadout, transcripts);
  }

  find(kind: ItemKind, name: string): Item | undefined {
    return this.items[kind].get(kind === 'server' ? wireName(name) : name);
  }

  get(kind: ItemKind, name: string, configured?: Ownership): Item {
    const known = this.find(kind, name);
    if (known) return known;
    const server = kind === 'tool' && isMcpTool(name) ? this.serverOf(name) : undefined;
    const { owner, plugin } = configured ?? server ?? this.guessOwner(kind, name);
    const item: Item = {
      kind,
      name,
      owner,
      plugin,
      uses: [],
      shownUses: [],
      possibleUses: [],
      loadouts: new Set(),
      loadoutsInFull: new Set(),
      charsIn: new Map(),
      largestChars: 0,
      projects: new Set(),
      lineage: [],
    };
    this.items[kind].set(kind === 'server' ? wireName(name) : name, item);
    item.lineage = [item, ...(server?.lineage ?? (plugin === null ? [] : [this.get('plugin', plugin)]))];
    return item;
  }

  ofKind(kind: ItemKind): Item[] {
    return [...this.items[kind].values()];
  }

  ofPart(part: Pick<LoadedPart, 'kind' | 'name'>): Item | undefined {
    const kind = ITEM_OF_PART[part.kind];
    return kind && this.get(kind, part.name);
  }

  private serverNameIn(tool: string): string {
    return this.serverPrefixes.find(([prefix]) => tool.startsWith(prefix))?.[1] ?? tool.split('__')[1] ?? tool;
  }

  serverOf(tool: string): Item {
    return this.get('server', this.serverNameIn(tool));
  }

  findServerOf(tool: string): Item | undefined {
    return this.find('server', this.serverNameIn(tool));
  }

  /** What a name, as someone wrote it, may mean: a skill's alias, another spelling, a plugin's part by its bare name. */
  answeringTo(kind: 'skill' | 'agent' | 'server', name: string): Item[] {
    const exact = this.find(kind, name);
    if (exact) return [exact];
    // The client ignores case and separators in an agent's name, and only the first word of a skill's is stored.
    const plain = (text: string): string => text.toLowerCase().replace(kind === 'agent' ? /[\s_-]/g : /\s.*/s, '');
    const names = [
      ...this.ofKind(kind).map((item) => [item.name, item] as const),
      ...(kind === 'skill' ? this.aliases : []),
    ];
    return unique(names.flatMap(([full, item]) => (`:${plain(full)}`.endsWith(`:${plain(name)}`) ? item : [])));
  }

  private addLoadout(loadout: Loadout, transcripts: Transcript[]): void {
    const projects = unique(transcripts.map(({ project }) => project));
    for (const part of loadout.parts) {
      for (const item of this.ofPart(part)?.lineage ?? []) {
        if (part.kind !== 'deferred' || item.kind !== 'tool') item.loadoutsInFull.add(loadout);
        item.charsIn.set(loadout, (item.charsIn.get(loadout) ?? 0) + part.chars);
        item.largestChars = Math.max(item.largestChars, part.chars);
        if (item.loadouts.has(loadout)) continue;
        item.loadouts.add(loadout);
        for (const project of projects) item.projects.add(project);
      }
    }
  }

  private guessOwner(kind: ItemKind, name: string): Ownership {
    const isBuiltIn =
      kind === 'tool' ||
      (kind === 'skill' && BUNDLED_SKILLS.has(name)) ||
      (kind === 'agent' && BUILT_IN_AGENTS.has(name));
    if (isBuiltIn) return { owner: 'built-in', plugin: null };
    if (kind === 'skill' && isSyncedSkill(name)) return { owner: 'synced', plugin: null };
    if (kind === 'server' && wireName(name).startsWith('claude_ai_')) return { owner: 'connector', plugin: null };
    const installed = [...this.pluginKeys.keys()].find(
      (plugin) => kind === 'server' && wireName(name).startsWith(`plugin_${wireName(plugin)}_`),
    );
    const prefix = installed ?? (kind === 'server' ? /^plugin[:_]([^:_]+)[:_]/ : /^([^:]+):/).exec(name)?.[1];
    if (kind === 'plugin' || prefix === undefined) return { owner: 'unknown', plugin: null };
    return { owner: 'plugin', plugin: this.pluginKeys.get(prefix) ?? prefix };
  }
}
