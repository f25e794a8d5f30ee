import { BUILT_IN_AGENTS, BUILT_IN_COMMANDS, BUNDLED_SKILLS } from '../catalog/client.ts';
import { BUILT_IN_TOOLS, isMcpTool, wireName } from '../catalog/tools.ts';
import { groupBy, memoize } from '../collections.ts';
import type { Ownership } from '../setup/definitions.ts';
import { allProfiles, type Installation } from '../setup/inventory.ts';
import type { Database } from '../store/database.ts';
import type { Part } from '../transcript/facts.ts';
import type { History, Transcript } from './history.ts';
import type { Loadout } from './loadout.ts';
import { includesTime } from './period.ts';
import { agentTypeOf } from './runs.ts';

export type ItemKind = 'tool' | 'skill' | 'agent' | 'server' | 'plugin';

export interface Use {
  transcript: Transcript;
  count: number;
  lastAt: number;
  step: number;
  how: 'called' | 'typed' | 'preloaded';
}

/** Anything that can be loaded and used. A server also stands for its tools, and a plugin for its parts. */
export interface Item extends Ownership {
  kind: ItemKind;
  name: string;
  /** Over all stored history. Those with a step of -1 are outside the filter. */
  uses: Use[];
  loadouts: Set<Loadout>;
  /** Itself, then its server and its plugin. */
  lineage: Item[];
}

/** Joins what transcripts name to what is configured, so that each name has one item and one owner. */
export class Items {
  private readonly items = new Map<string, Item>();
  private readonly pluginKeys: ReadonlyMap<string, string>;
  /** Configured servers by the prefix of their tools' names, longest first. */
  private readonly serverPrefixes: [prefix: string, name: string][] = [];

  constructor(installations: readonly Installation[], loadouts: Iterable<Loadout>) {
    const plugins = installations.flatMap((installation) => installation.plugins);
    this.pluginKeys = new Map(plugins.map(({ name, key }) => [name, key]));
    for (const { key } of plugins) this.get('plugin', key, { owner: 'user', plugin: null });
    for (const { skills, agents, servers } of installations.flatMap(allProfiles)) {
      for (const skill of skills) this.get('skill', skill.name, skill);
      for (const agent of agents) this.get('agent', agent.name, agent);
      for (const server of servers) this.get('server', server.name, server);
    }
    for (const [name, { onlyIfSeen }] of BUILT_IN_TOOLS) if (!onlyIfSeen) this.get('tool', name);
    const all = [...loadouts];
    // A tool's name cannot be split back into its server's, so the servers' own names come first.
    for (const { parts } of all)
      for (const [kind, name] of parts) if (kind === 'mcp-instructions') this.get('server', name);
    for (const { name } of this.ofKind('server')) this.serverPrefixes.push([`mcp__${wireName(name)}__`, name]);
    this.serverPrefixes.sort(([a], [b]) => b.length - a.length);
    for (const loadout of all) {
      for (const part of loadout.parts) for (const item of this.ofPart(part)?.lineage ?? []) item.loadouts.add(loadout);
    }
  }

  find(kind: ItemKind, name: string): Item | undefined {
    return this.items.get(`${kind} ${kind === 'server' ? wireName(name) : name}`);
  }

  ofKind(kind: ItemKind): Item[] {
    return [...this.items.values()].filter((item) => item.kind === kind);
  }

  ofPart([kind, name]: Part): Item | undefined {
    if (kind === 'tool' || kind === 'deferred') return this.get('tool', name);
    if (kind === 'mcp-instructions') return this.get('server', name);
    return kind === 'skill' || kind === 'agent' ? this.get(kind, name) : undefined;
  }

  addUse(kind: ItemKind, name: string, use: Use): void {
    for (const item of this.get(kind, kind === 'skill' ? this.fullSkillName(name) : name).lineage) item.uses.push(use);
  }

  serverOf(tool: string): string {
    return this.serverPrefixes.find(([prefix]) => tool.startsWith(prefix))?.[1] ?? tool.split('__')[1] ?? tool;
  }

  /** A plugin's skill answers to its bare name too. */
  readonly fullSkillName: (name: string) => string = memoize(
    (name: string) =>
      (this.find('skill', name) ?? this.ofKind('skill').find((skill) => skill.name.endsWith(`:${name}`)))?.name ?? name,
  );

  private get(kind: ItemKind, name: string, configured?: Ownership): Item {
    const known = this.find(kind, name);
    if (known) return known;
    const server = kind === 'tool' && isMcpTool(name) ? this.get('server', this.serverOf(name)) : undefined;
    const { owner, plugin } = configured ?? server ?? this.guessOwner(kind, name);
    const item: Item = { kind, name, owner, plugin, uses: [], loadouts: new Set(), lineage: [] };
    this.items.set(`${kind} ${kind === 'server' ? wireName(name) : name}`, item);
    item.lineage = [item, ...(server?.lineage ?? (plugin === null ? [] : [this.get('plugin', plugin)]))];
    return item;
  }

  private guessOwner(kind: ItemKind, name: string): Ownership {
    const isBuiltIn =
      kind === 'tool' ||
      (kind === 'skill' && BUNDLED_SKILLS.has(name)) ||
      (kind === 'agent' && BUILT_IN_AGENTS.has(name));
    if (isBuiltIn) return { owner: 'built-in', plugin: null };
    if (kind === 'server' && wireName(name).startsWith('claude_ai_')) return { owner: 'connector', plugin: null };
    const installed = [...this.pluginKeys.keys()].find(
      (plugin) => kind === 'server' && wireName(name).startsWith(`plugin_${wireName(plugin)}_`),
    );
    const prefix = installed ?? (kind === 'server' ? /^plugin[:_]([^:_]+)[:_]/ : /^([^:]+):/).exec(name)?.[1];
    if (kind === 'plugin' || prefix === undefined) return { owner: 'unknown', plugin: null };
    return { owner: 'plugin', plugin: this.pluginKeys.get(prefix) ?? prefix };
  }
}

export async function loadItems(
  db: Database,
  history: History,
  installations: readonly Installation[],
): Promise<Items> {
  const items = new Items(installations, new Set(history.transcripts.map(({ loadout }) => loadout)));
  const once = (transcript: Transcript, at: number, how: Use['how']): Use => ({
    transcript,
    count: 1,
    lastAt: at,
    how,
    step: transcript.shown && includesTime(history.filter, at) ? history.stepOf(at) : -1,
  });

  for (const transcript of history.transcripts) {
    for (const { tool, target, calls, lastAt, step } of transcript.calls) {
      const use: Use = { transcript, count: calls, lastAt, step: transcript.shown ? step : -1, how: 'called' };
      items.addUse('tool', tool, use);
      if (tool === 'Agent') items.addUse('agent', target ?? 'general-purpose', use);
      else if (target !== null && (tool === 'Skill' || tool === 'SlashCommand')) items.addUse('skill', target, use);
      else if (target !== null && tool.includes('McpResource')) items.addUse('server', target, use);
    }
    // Workflows, teams and forking skills start agents with no `Agent` call.
    if (transcript.kind === 'run' && !transcript.spawn && transcript.agentType)
      items.addUse('agent', agentTypeOf(transcript), once(transcript, transcript.startedAt, 'called'));
  }

  const commands = await db
    .selectFrom('events')
    .select(['kind', 'name', 'transcriptId', 'at'])
    .where('kind', 'in', ['command-typed', 'skill-typed', 'skill-preloaded'])
    .execute();
  for (const [name, events] of groupBy(commands, (event) => event.name ?? '')) {
    const isListed = items.find('skill', items.fullSkillName(name)) !== undefined;
    for (const { kind, transcriptId, at } of events) {
      const transcript = history.byId.get(transcriptId);
      const use = transcript && once(transcript, at, kind === 'skill-preloaded' ? 'preloaded' : 'typed');
      if (use && isMcpTool(name)) items.addUse('server', items.serverOf(name), use);
      else if (use && (isListed || (kind !== 'command-typed' && !BUILT_IN_COMMANDS.has(name))))
        items.addUse('skill', name, use);
    }
  }
  return items;
}
