import type { Evidence } from '../../evidence/evidence.ts';
import type { Run } from '../../evidence/runs.ts';
import type { Agent } from '../../setup/definitions.ts';
import type { Action } from '../action.ts';
import type { Planning } from '../action-kind.ts';
import { isUsedInForgotten } from '../removal/recent-use.ts';
import { mainAgentsIn } from '../removal/references.ts';

export const isOwn = ({ definition }: Run): boolean => definition?.owner === 'user' || definition?.owner === 'project';

export const runsOfFile = ({ runs }: Evidence, file: string): Run[] =>
  runs.filter(({ definition }) => definition?.file === file);

/** A main thread's file steers whole sessions, and of use in a forgotten project nothing more is known. */
export function isOnlySubagent(evidence: Evidence, agent: string): boolean {
  const item = evidence.items.get('agent', agent);
  const isMainThread = mainAgentsIn(evidence).includes(item) || item.uses.some(({ how }) => how === 'main-thread');
  return !isMainThread && !isUsedInForgotten(evidence, item);
}

export interface OwnAgent {
  definition: Agent;
  runs: Run[];
  /** What an action on its file is aimed at. */
  aim: Pick<Action, 'target' | 'file' | 'project'>;
}

/** The user's and the projects' agents among some runs. Only those are given whose file it is safe to change. */
export function ownAgents({ evidence }: Planning, runs: readonly Run[]): OwnAgent[] {
  return [...Map.groupBy(runs.filter(isOwn), ({ definition }) => definition?.file).values()].flatMap((own) => {
    const [{ definition, transcript }] = own as [Run & { definition: Agent }];
    if (!isOnlySubagent(evidence, definition.name)) return [];
    const project = definition.owner === 'project' ? transcript.project : null;
    return [{ definition, runs: own, aim: { target: definition.name, file: definition.file, project } }];
  });
}
