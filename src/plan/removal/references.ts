import { isMcpTool, presentName } from '../../catalog/tools.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import type { Item } from '../../evidence/items.ts';
import type { Ownership } from '../../setup/definitions.ts';
import { allProfiles, isEnabled } from '../../setup/inventory.ts';
import { memoize, unique } from '../../support/collections.ts';
import { isInUse } from './recent-use.ts';

/** The agents that a setting makes a session's main thread. */
export const mainAgentsIn: (evidence: Evidence) => Item[] = memoize(({ installations, items }: Evidence) =>
  unique(installations.flatMap(allProfiles).flatMap(({ mainAgent }) => mainAgent ?? [])).flatMap((name) =>
    items.answeringTo('agent', name),
  ),
);

/** The items that other configuration depends on, which no call would show. What a plugin names of its own does not hold it. */
export const referredItems: (evidence: Evidence) => ReadonlySet<Item> = memoize((evidence: Evidence) => {
  const { installations, items } = evidence;
  const profiles = installations.flatMap(allProfiles);
  const referred = new Set<Item>();

  function refer(by: Pick<Ownership, 'plugin'>, named: (Item | undefined)[]): void {
    for (const item of named.flatMap((one) => one?.lineage ?? []))
      if (item.kind !== 'plugin' || item.name !== by.plugin) referred.add(item);
  }
  /** An entry such as `Monitor`, `Bash(git *)`, `Agent(scout, judge)` or `mcp__wiki__*`. */
  function toolsNamed(entry: string): (Item | undefined)[] {
    const [, name = '', within = ''] = /^([^(]*)(?:\((.*)\))?/.exec(entry) ?? [];
    if (isMcpTool(name)) return [items.findServerOf(`${name}__`)];
    const agents = presentName(name) === 'Agent' ? within.split(/[\s,]+/).filter(Boolean) : [];
    return [items.find('tool', presentName(name)), ...agents.flatMap((agent) => items.answeringTo('agent', agent))];
  }

  refer({ plugin: null }, mainAgentsIn(evidence));
  for (const skill of unique(profiles.flatMap(({ skills }) => skills))) {
    refer(skill, skill.agent === null ? [] : items.answeringTo('agent', skill.agent));
    // `allowed-tools` only spares a prompt, and is often generous, so it speaks for a skill that is used.
    if (skill.tools.length > 0 && isInUse(evidence, items.find('skill', skill.name)))
      refer(skill, skill.tools.flatMap(toolsNamed));
  }
  for (const agent of unique(profiles.flatMap(({ agents }) => agents))) {
    refer(
      agent,
      agent.preloads.flatMap((skill) => items.answeringTo('skill', skill)),
    );
    refer(
      agent,
      agent.servers.flatMap((server) => items.answeringTo('server', server)),
    );
    refer(agent, (agent.tools ?? []).flatMap(toolsNamed));
  }
  const hooked = unique(profiles.flatMap((profile) => [profile, ...profile.skills, ...profile.agents]));
  for (const { server } of unique(hooked.flatMap(({ hooks }) => hooks)))
    refer({ plugin: null }, server === null ? [] : items.answeringTo('server', server));
  for (const installation of installations) {
    const needing = installation.plugins.filter(
      ({ key, dependencies }) =>
        dependencies.length > 0 && allProfiles(installation).some((profile) => isEnabled(profile, key)),
    );
    const needed = new Set(needing.flatMap(({ dependencies }) => dependencies));
    for (const plugin of items.ofKind('plugin')) if (needed.has(plugin.name.replace(/@.*/, ''))) referred.add(plugin);
  }
  return referred;
});
