import { count } from '../../support/collections.ts';
import type { ActionKind } from '../action-kind.ts';
import { set } from '../edits.ts';
import { defaultModelState, followUpMove, inheritingRuns, proposeMove } from '../subagents/leaks.ts';
import { ownAgents, runsOfFile } from '../subagents/own-agents.ts';

const LOSES = 'It no longer follows the session’s model. A spawn that names a model still gets it.';

export const pinModel: ActionKind = {
  name: 'pin-model',
  isStartup: false,
  title: (target) => `Pin ${target} to Sonnet`,
  edit: (_, model) => set(model, 'model'),
  propose(planning) {
    const { isSet, leavesPins } = defaultModelState(planning);
    if (isSet && !leavesPins) return { proposals: [] };
    const proposals = ownAgents(planning, inheritingRuns(planning))
      // A planner or a reviewer keeps the stronger model, though some of its answers are short.
      .filter(({ runs }) => count(runs, ({ judging }) => judging) < count(runs, ({ leak }) => leak))
      .flatMap(({ runs, aim }) => proposeMove(planning, runs, { kind: this.name, ...aim, loses: LOSES }));
    return { proposals };
  },
  followUp: (applied, evidence) => followUpMove(applied, runsOfFile(evidence, applied.action.file)),
};
