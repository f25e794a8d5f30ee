import type { AuditResult } from '../../audits/result.ts';
import { number } from '../../support/format.ts';
import type { Cell } from '../cells.ts';
import { type Grid, LIMITS } from '../grid.ts';
import type { PageData } from '../page-data.ts';

type Standing = AuditResult['profiles'][number];

const WORDS: Partial<Record<Standing['state'], string>> = {
  'switch-off': '▲ switch off',
  off: 'off',
  unused: 'unused',
};

const cellFor = (standing: Standing | undefined): Cell =>
  standing
    ? { text: WORDS[standing.state] ?? number(standing.calls), order: standing.calls }
    : { text: '–', order: -1 };

/** Items against the dearest projects. `projects` is how many there are in all. */
export function profileGrid(
  { profiles }: AuditResult,
  data: PageData,
  projectName: (project: string) => string,
): Grid & { projects: number; shownProjects: number } {
  const byProject = Map.groupBy(profiles, ({ project }) => project);
  const dearestFirst = new Set([...data.projects.map(({ project }) => project), ...byProject.keys()]);
  const shown = [...dearestFirst].filter((project) => byProject.has(project)).slice(0, LIMITS.gridProjects);
  const items = [
    ...Map.groupBy(
      shown.flatMap((project) => byProject.get(project) ?? []),
      ({ kind, name }) => `${kind} ${name}`,
    ).values(),
  ] as [Standing, ...Standing[]][];
  return {
    name: 'profiles',
    caption: 'Uses by project',
    columns: [
      { heading: 'Name', style: 'text' },
      { heading: 'Kind', style: 'text' },
      ...shown.map((project) => ({ heading: projectName(project), style: 'n' })),
    ],
    rows: items
      .slice(0, LIMITS.rows)
      .map((standings) => [
        { text: standings[0].name },
        { text: standings[0].kind },
        ...shown.map((wanted) => cellFor(standings.find(({ project }) => project === wanted))),
      ]),
    allRows: items.length,
    projects: byProject.size,
    shownProjects: shown.length,
  };
}
