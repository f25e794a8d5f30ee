import type { Evidence } from '../../evidence/evidence.ts';
import type { Run } from '../../evidence/runs.ts';
import type { Agent } from '../../setup/definitions.ts';
import { groupBy } from '../../support/collections.ts';
import type { Action } from '../action.ts';
import type { Planning } from '../action-kind.ts';
import { mainAgentsIn } from '../removal/references.ts';

export const isOwn = ({ definition }: Run): boolean => definition?.owner === 'user' || definition?.owner === 'project';

export function isMainThread(evidence: Evidence, agent: string): boolean {
  const item = evidence.items.get('agent', agent);
  return mainAgentsIn(evidence).includes(item) || item.uses.some(({ how }) => how === 'main-thread');
}

export interface OwnAgent {
  definition: Agent;
  runs: Run[];
  /** What an action on its file is aimed at. */
  aim: Pick<Action, 'target' | 'file' | 'project'>;
}

/** The user's and the projects' agents among some runs. One that is also a main thread is left out: its file steers whole sessions. */
export function ownAgents({ evidence }: Planning, runs: readonly Run[]): OwnAgent[] {
  return [...groupBy(runs.filter(isOwn), ({ definition }) => definition?.file).values()].flatMap((own) => {
    const [{ definition, transcript }] = own as [Run & { definition: Agent }];
    if (isMainThread(evidence, definition.name)) return [];
    const project = definition.owner === 'project' ? transcript.project : null;
    return [{ definition, runs: own, aim: { target: definition.name, file: definition.file, project } }];
  });
}
