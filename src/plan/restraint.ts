import { BUILT_IN_AGENTS, clientHas } from '../catalog/client.ts';
import { BUILT_IN_TOOLS, wireName } from '../catalog/tools.ts';
import type { Evidence } from '../history/evidence.ts';
import type { Item, Use } from '../history/items.ts';
import type { Drift, SessionSpan } from '../history/presence.ts';
import type { Ownership } from '../setup/definitions.ts';
import { allProfiles, type Installation, isEnabled } from '../setup/inventory.ts';
import { setting } from '../setup/settings.ts';
import { addTo, count, memoize, sum } from '../support/collections.ts';
import { DAY_MS } from '../support/format.ts';

export const NEEDED = { sessions: 20, projectSessions: 10, days: 14 };
/** Use older than this is shown, but no longer protects an item. */
const USE_PROTECTS_DAYS = 90;
/** Damaged lines, as a share of requests, from which a missed use becomes likely. */
const TOLERATED_DAMAGE = 0.01;

/** Why something that is loaded and unused gets no advice. */
export type Hold =
  | 'too-early'
  | 'protected'
  | 'part-of-used-feature'
  | 'counted-by-client'
  | 'used-in-forgotten'
  | 'referred-to'
  | 'works-unseen'
  | 'plugin-part'
  | 'connector'
  | 'not-in-setup'
  | 'set-elsewhere'
  | 'old-client'
  | 'over-budget'
  | 'kept'
  | 'incomplete-scan'
  | 'no-schemas'
  | 'no-startup-records';

/** The reasons that lie in what could be read, and not in the item. */
export const WITHHELD: ReadonlySet<Hold> = new Set(['incomplete-scan', 'no-schemas', 'no-startup-records']);

/** Older clients leave no record of a preloaded skill, so its agent's runs stand in for one. */
const preloadsIn = memoize(({ items, runs }: Evidence) => {
  const preloads = new Map<Item, Use[]>();
  for (const { definition, transcript } of runs) {
    const preloaded = definition?.preloads.flatMap((skill) => items.findSkill(skill)?.lineage ?? []) ?? [];
    for (const item of preloaded)
      addTo(preloads, item, { transcript, count: 1, lastAt: transcript.startedAt, how: 'preloaded' });
  }
  return preloads;
});

/** The uses that count for an item, on all stored history. */
export function usesOf(evidence: Evidence, item: Item): Use[] {
  if (item.kind !== 'server') return item.uses.concat(preloadsIn(evidence).get(item) ?? []);
  // The client folds a server into a plugin's copy of it, and the calls then go by the plugin's name.
  const isCopy = ({ owner, name }: Item): boolean =>
    owner === 'plugin' && wireName(name).endsWith(`_${wireName(item.name)}`);
  return [item, ...evidence.items.ofKind('server').filter(isCopy)].flatMap(({ uses }) => uses);
}

export function isRecent({ history }: Evidence, time: number): boolean {
  // A use with no time could be from today.
  return time === 0 || time >= history.newest - USE_PROTECTS_DAYS * DAY_MS;
}

/** The client's own counters outlive transcripts. */
export function isCountedByClient(evidence: Evidence, item: Item): boolean {
  const parts =
    item.kind === 'plugin' ? evidence.items.ofKind('skill').filter(({ plugin }) => plugin === item.name) : [];
  return [item, ...parts].some(({ kind, name }) =>
    evidence.installations.some(({ lastCounted }) => isRecent(evidence, lastCounted?.get(`${kind} ${name}`) ?? -1)),
  );
}

function isInUse(evidence: Evidence, item: Item | undefined): boolean {
  return (
    item !== undefined &&
    (item.uses.some(({ lastAt }) => isRecent(evidence, lastAt)) || isCountedByClient(evidence, item))
  );
}

/** Whether other configuration depends on it, which no call would show. */
function isReferredTo({ items }: Evidence, item: Item, installation: Installation): boolean {
  const { kind, name } = item;
  const isPartOfIt = (other: Item | undefined): boolean => other?.lineage.includes(item) ?? false;
  const isItsAgent = (agent: unknown): boolean => typeof agent === 'string' && isPartOfIt(items.find('agent', agent));
  const isOutside = ({ plugin }: Ownership): boolean => kind !== 'plugin' || plugin !== name;
  return allProfiles(installation).some(
    (profile) =>
      isItsAgent(setting(profile.settings, 'agent')) ||
      profile.skills.some((skill) => isOutside(skill) && isItsAgent(skill.agent)) ||
      profile.agents.some(
        (agent) => isOutside(agent) && agent.preloads.some((skill) => isPartOfIt(items.findSkill(skill))),
      ) ||
      profile.hooks.some(({ server }) => server !== null && isPartOfIt(items.find('server', server))) ||
      (kind === 'plugin' &&
        installation.plugins.some(
          ({ key, dependencies }) => isEnabled(profile, key) && dependencies.includes(name.replace(/@.*/, '')),
        )),
  );
}

/** A reason in the item itself not to switch it off, however unused it is. */
export function holdOn(
  evidence: Evidence,
  item: Item,
  installation: Installation,
  version: string | null,
): Hold | null {
  const { kind, name, owner } = item;
  if (kind === 'tool') {
    const tool = BUILT_IN_TOOLS.get(name);
    if (tool?.protected) return 'protected';
    const companions = [
      ...(tool?.neededByTools ?? []).map((other) => evidence.items.find('tool', other)),
      ...(tool?.neededBySkills ?? []).map((skill) => evidence.items.find('skill', skill)),
    ];
    if (companions.some((companion) => isInUse(evidence, companion))) return 'part-of-used-feature';
  }
  if (kind === 'agent' && BUILT_IN_AGENTS.has(name)) return 'protected';
  if (isRecent(evidence, evidence.forgotten('use', `${kind} ${name}`) ?? -1)) return 'used-in-forgotten';
  if (owner === 'managed') return 'set-elsewhere';
  // In a deny rule, brackets and stars would change what it matches.
  if (owner === 'unknown' || ((kind === 'tool' || kind === 'agent') && /[()*\\\p{Cc}]/u.test(name)))
    return 'not-in-setup';
  const plugin = installation.plugins.find(({ key }) => key === (item.plugin ?? (kind === 'plugin' && name)));
  if (owner === 'plugin' && kind !== 'server') return 'plugin-part';
  if ((owner === 'plugin' || kind === 'plugin') && !plugin) return 'not-in-setup';
  if (plugin?.worksUnseen) return 'works-unseen';
  if (isReferredTo(evidence, item, installation)) return 'referred-to';
  return kind === 'skill' && !clientHas(version, 'skillOverrides') ? 'old-client' : null;
}

/** Whether the one use of something may be in what could not be read. */
export function isScanIncomplete(evidence: Evidence): boolean {
  const { scan, history, installations, losses } = evidence;
  if (scan.unreadable.length > 0 || installations.some(({ lastCounted }) => lastCounted === null)) return true;
  const damage = losses.filter(({ kind, endedAt }) => kind !== 'unfinished' && isRecent(evidence, endedAt ?? 0));
  if (damage.length === 0) return false;
  const requests = sum(history.transcripts, (transcript) => sum(transcript.requests, (group) => group.requests));
  return (
    count(damage, ({ kind }) => kind !== 'damaged') > 0 || damage.length > Math.max(2, requests * TOLERATED_DAMAGE)
  );
}

/** Advice that depends on records which the newest sessions lack. */
export function driftHold({ kind }: Item, drift: Drift | null): Hold | null {
  return drift === 'no-schemas' && (kind === 'skill' || kind === 'agent') ? null : drift;
}

export function isEnough({ sessions, from, to }: SessionSpan, needed: number): boolean {
  return sessions >= needed && to - from >= NEEDED.days * DAY_MS;
}
