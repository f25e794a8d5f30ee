import { clientHas } from '../catalog/client.ts';
import { BUILT_IN_TOOLS, goesWithWorkflows, wireName } from '../catalog/tools.ts';
import { isEnabled, type Profile } from '../setup/inventory.ts';
import { deniesTool, denyRules, setting } from '../setup/settings.ts';
import type { Item } from './items.ts';
import { isHeadless, type Loadout } from './loadout.ts';
import { byLoadout, isFresh, type Transcript } from './transcript.ts';

export type Presence = 'loaded' | 'deferred' | 'not-offered' | 'unknown';

/** Whether today's settings take the item, or what it belongs to, out of the request. */
export function isSwitchedOff(item: Item, profile: Profile): boolean {
  const { settings } = profile;
  return item.lineage.some((part) => {
    const { kind, name, owner } = part;
    if (kind === 'tool') return deniesTool(settings, name);
    if (kind === 'server') return profile.serversOff.some((server) => wireName(server) === wireName(name));
    if (kind === 'plugin') return owner !== 'unknown' && !isEnabled(profile, name);
    if (kind === 'agent')
      return denyRules(settings).some((rule) => rule === `Agent(${name})` || rule === `Task(${name})`);
    const bundledOff =
      (goesWithWorkflows(part) && setting(settings, 'disableWorkflows') === true) ||
      (owner === 'built-in' && setting(settings, 'disableBundledSkills') === true);
    return bundledOff || (owner !== 'plugin' && (setting(settings, 'skillOverrides', name) ?? 'on') !== 'on');
  });
}

/** With tool search off, an old client loads tools that the table does not list. */
function listsEveryTool({ loadout }: Transcript): boolean {
  return loadout.schemas === 'recorded' || (loadout.schemas === 'table' && loadout.kinds.has('deferred'));
}

/** Whether the session would have recorded the item, had it been there. */
export function couldTell({ kind, name }: Item, session: Transcript): boolean {
  if (kind === 'skill' || kind === 'agent') return session.loadout.kinds.has(kind);
  if (kind === 'plugin') return session.loadout.kinds.has('skill');
  return (
    listsEveryTool(session) &&
    !(kind === 'tool' && BUILT_IN_TOOLS.get(name)?.terminalOnly && isHeadless(session.entrypoint))
  );
}

/** How the item stands in the newest of `sessions` that tells. One in a project that has no such item does not. */
export function presenceOf(
  item: Item,
  sessions: readonly Transcript[],
  isOffIn: (session: Transcript) => boolean,
): { presence: Presence; session?: Transcript } {
  const isElsewhere = ({ project }: Transcript): boolean => item.owner !== 'built-in' && !item.projects.has(project);
  const session = sessions.findLast(
    (candidate) =>
      item.loadouts.has(candidate.loadout) ||
      (!isElsewhere(candidate) && couldTell(item, candidate) && !isOffIn(candidate)),
  );
  if (!session) return { presence: sessions.some(listsEveryTool) ? 'not-offered' : 'unknown' };
  if (!item.loadouts.has(session.loadout)) return { presence: 'not-offered', session };
  return { presence: item.loadoutsInFull.has(session.loadout) ? 'loaded' : 'deferred', session };
}

/** How many sessions, and when the first and the last of them started. */
export interface SessionSpan {
  sessions: number;
  from: number;
  to: number;
}

/** Those of `sessions`, oldest first, that had one of the loadouts and started after a time. */
export function sessionsWith(loadouts: ReadonlySet<Loadout>, sessions: readonly Transcript[], after = -1): SessionSpan {
  const groups = byLoadout(sessions);
  const span = { sessions: 0, from: 0, to: 0 };
  for (const loadout of loadouts) {
    const alike = groups.get(loadout);
    const later = after < 0 ? alike : alike?.filter(({ startedAt }) => startedAt > after);
    if (!later?.[0]) continue;
    span.from = span.sessions > 0 ? Math.min(span.from, later[0].startedAt) : later[0].startedAt;
    span.to = Math.max(span.to, later.at(-1)?.startedAt ?? 0);
    span.sessions += later.length;
  }
  return span;
}

export type Drift = 'no-schemas' | 'no-startup-records';

const RECENT_SESSIONS = 3;

/** Whether the newest sessions lack startup records that their client is known to write. */
export function driftIn(sessions: readonly Transcript[]): Drift | null {
  const fresh = sessions.filter(isFresh);
  const version = fresh.at(-1)?.version ?? null;
  const samples = [fresh.slice(-RECENT_SESSIONS), fresh.filter((session) => session.version === version)];
  const lacks = (has: (session: Transcript) => boolean): boolean => samples.some((sample) => !sample.some(has));
  const hasListing = ({ loadout }: Transcript): boolean =>
    loadout.schemas === 'recorded' || (['deferred', 'skill', 'agent'] as const).some((kind) => loadout.kinds.has(kind));
  if (clientHas(version, 'skillListingRecorded') && lacks(hasListing)) return 'no-startup-records';
  return clientHas(version, 'schemasRecorded') && lacks(({ loadout }) => loadout.schemas === 'recorded')
    ? 'no-schemas'
    : null;
}
