import type { Evidence } from '../evidence/evidence.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { NEEDED } from '../plan/enough-history.ts';
import { makePlan } from '../plan/plan.ts';
import { reachIndex } from '../plan/reach.ts';
import { groupBy, memoize, ranked, sum, unique } from '../support/collections.ts';
import { baseName, counted, list } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';

type Standing = 'used' | 'switch-off' | 'off' | 'unused' | 'not-loaded';

const gathers = { plan: makePlan };

/** The grid of projects against the plugins, servers and skills that only some of them use, on all stored history. */
function run({ plan: { proposals } }: Gathered<typeof gathers>, evidence: Evidence) {
  const { items, history, profileOf } = evidence;
  const reaching = reachIndex(evidence, proposals);
  const removedIn = memoize((session: Transcript) => new Set(reaching(session).map(({ item }) => item)));
  const removedEverywhere = new Set(proposals.flatMap(({ item, action }) => (action.project === null ? item : [])));
  const projects = ranked(
    groupBy(history.sessions, ({ project }) => project ?? '(unknown)'),
    ([, sessions]) => sessions.length,
    ([project]) => project,
  );
  const candidates = (['plugin', 'server', 'skill'] as const)
    .flatMap((kind) => items.ofKind(kind))
    .filter(({ uses, plugin, loadouts }) => uses.length > 0 && plugin === null && loadouts.size > 0)
    .filter((item) => !removedEverywhere.has(item));
  const grid = candidates.flatMap((item) => {
    const uses = groupBy(item.uses, ({ transcript }) => transcript.project ?? '(unknown)');
    const cells = projects.map(([project, sessions]) => {
      const calls = sum(uses.get(project) ?? [], ({ count }) => count);
      const newest = sessions.at(-1);
      const standing = (): Standing => {
        if (newest && removedIn(newest).has(item)) return 'switch-off';
        if (calls > 0) return 'used';
        if (!sessions.some(({ loadout }) => item.loadouts.has(loadout))) return 'not-loaded';
        return newest && item.owner !== 'unknown' && isSwitchedOff(item, profileOf(newest)) ? 'off' : 'unused';
      };
      return { kind: item.kind, name: item.name, project, calls, state: standing() };
    });
    const present = cells.filter(({ state }) => state !== 'not-loaded');
    return present.every(({ state }) => state === 'used') ? [] : present;
  });
  return { profiles: grid };
}

type Data = DataOf<typeof run>;

export const profiles: Audit<Data> = {
  id: 'profiles',
  question: 'What should be switched off per project?',
  gathers,
  run,
  answer(data) {
    const off = data.profiles.filter(({ state }) => state === 'switch-off');
    if (off.length > 0)
      return `${list(unique(off.map(({ name }) => name)))} can be switched off in ${list(unique(off.map(({ project }) => baseName(project))))}, with no use there.`;
    if (data.profiles.length === 0) return 'Nothing: no plugin, server or skill is used in some projects only.';
    return `Nothing now: ${counted(unique(data.profiles.map(({ name }) => name)).length, 'item')} had use in some projects only, but a project needs its folder here and ${NEEDED.projectSessions} sessions over ${NEEDED.days} days.`;
  },
  tables: {
    profiles: table({
      caption: 'Use by project',
      empty: 'Every item in use is used wherever it is loaded.',
      rows: (data: Data) => data.profiles,
      columns: {
        name: ['Name', 'text'],
        kind: ['Kind', 'text'],
        project: ['Project', 'project'],
        calls: ['Uses', 'number'],
        state: ['State', 'text'],
      },
    }),
  },
};
