import { memoize } from '../support/collections.ts';
import { counted, list } from '../support/format.ts';
import { projectNamer } from '../support/project-names.ts';

export type ProjectName = (project: string) => string;

type Rows = readonly { project: string | null }[];

/** One name for a project wherever it is told, so that a sentence about one folder is not taken for its namesake. */
export const projectNamesIn = memoize(
  ({ sessions, actions }: { sessions: Rows; actions: Rows }): ProjectName =>
    projectNamer([...sessions, ...actions].flatMap(({ project }) => project ?? [])),
);

export function projectsInWords(projects: readonly string[], nameOf: ProjectName): string {
  return projects.length > 3 ? counted(projects.length, 'project') : list(projects.map(nameOf));
}
