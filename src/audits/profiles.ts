import type { Evidence } from '../evidence/evidence.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { NEEDED, shortfallOf } from '../plan/enough-history.ts';
import { makePlan } from '../plan/plan.ts';
import { reachIndex } from '../plan/reach.ts';
import { count, memoize, ranked, sum, unique } from '../support/collections.ts';
import { counted, list } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';
import { projectsInWords } from './project-name.ts';

type Standing = 'used' | 'switch-off' | 'off' | 'unused' | 'not-loaded';

const gathers = { plan: makePlan };

/** The grid of projects against the plugins, servers and skills that only some of them use, on all stored history. */
function run({ plan: { proposals } }: Gathered<typeof gathers>, evidence: Evidence) {
  const { items, history, profileOf } = evidence;
  const reaching = reachIndex(evidence, proposals);
  const removedIn = memoize((session: Transcript) => new Set(reaching(session).map(({ item }) => item)));
  const removedEverywhere = new Set(proposals.flatMap(({ item, action }) => (action.project === null ? item : [])));
  const projects = ranked(
    Map.groupBy(history.sessions, ({ project }) => project ?? '(unknown)'),
    ([, sessions]) => sessions.length,
    ([project]) => project,
  );
  const candidates = (['plugin', 'server', 'skill'] as const)
    .flatMap((kind) => items.ofKind(kind))
    .filter(({ uses, plugin, loadouts }) => uses.length > 0 && plugin === null && loadouts.size > 0)
    .filter((item) => !removedEverywhere.has(item));
  const grid = candidates.flatMap((item) => {
    const uses = Map.groupBy(item.uses, ({ transcript }) => transcript.project ?? '(unknown)');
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
  const idleIn = new Set(grid.filter(({ state }) => state === 'unused').map(({ project }) => project));
  const idle = projects.filter(([project]) => idleIn.has(project)).map(([, sessions]) => sessions);
  const isShort = (sessions: Transcript[]): boolean =>
    shortfallOf(sessions, NEEDED.projectSessions, 'session') !== undefined;
  return {
    profiles: grid,
    profileTotals: {
      projects: projects.length,
      withIdleItems: idle.length,
      tooShort: count(idle, isShort),
      folderGone: count(
        idle,
        (sessions) => !isShort(sessions) && sessions.every((one) => profileOf(one).file === null),
      ),
    },
  };
}

type Data = DataOf<typeof run>;

export const profiles: Audit<Data> = {
  id: 'profiles',
  question: 'What should be switched off per project?',
  isUnfiltered: true,
  gathers,
  run,
  answer({ profiles: cells, profileTotals: { projects, withIdleItems, tooShort, folderGone } }, nameOf) {
    const namesIn = (wanted: Standing): string[] =>
      unique(cells.filter(({ state }) => state === wanted).map(({ name }) => name));
    const where = unique(cells.filter(({ state }) => state === 'switch-off').map(({ project }) => project));
    if (where.length > 0) {
      const [first, ...others] = namesIn('switch-off');
      return others.length > 0
        ? `${list(namesIn('switch-off'))} can be switched off where each has no use, in ${counted(where.length, 'project')} in all.`
        : `${first} can be switched off in ${projectsInWords(where, nameOf)}, with no use there.`;
    }
    if (projects < 2) return 'Nothing: it takes two projects to compare.';
    if (tooShort === 0 && namesIn('off').length > 0)
      return `Nothing more: your settings switch ${list(namesIn('off'))} off where there was no use.`;
    if (withIdleItems === 0)
      return 'Nothing: no plugin, server or skill is known to be used in only some of the projects that load it.';
    const some = (part: number, one: string, many: string): string =>
      part < withIdleItems ? counted(part, one, many) : `${part > 1 ? 'each' : 'it'} ${one}`;
    const reasons = [
      tooShort > 0 &&
        `${some(tooShort, 'has', 'have')} under ${NEEDED.projectSessions} sessions or ${NEEDED.days} days of history`,
      folderGone > 0 && `${some(folderGone, 'is', 'are')} in a folder that is not here`,
      tooShort + folderGone < withIdleItems &&
        `${some(withIdleItems - tooShort - folderGone, 'fails', 'fail')} another condition`,
    ];
    return `Nothing now. ${counted(withIdleItems, 'project loads', 'projects load')} something that only others use, but ${list(reasons.filter((reason) => reason !== false))}.`;
  },
  tables: {
    profiles: table({
      caption: 'Use by project',
      empty: 'No item is known to be used in only some of the projects that load it.',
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
