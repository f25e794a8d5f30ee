import { BUILT_IN_AGENTS, SUBAGENT_MODEL_VARIABLE } from '../../catalog/client.ts';
import type { Run } from '../../evidence/runs.ts';
import { count, ranked } from '../../support/collections.ts';
import { counted, list, quoted } from '../../support/format.ts';
import type { ActionKind, ModelNote, Planning } from '../action-kind.ts';
import { set } from '../edits.ts';
import {
  cheaperModels,
  defaultModelState,
  followUpMove,
  inheritingRuns,
  proposeMove,
  savedOn,
} from '../subagents/leaks.ts';
import { isOwn } from '../subagents/own-agents.ts';

const ignoresDefault = ({ type, definition }: Run): boolean =>
  !definition && BUILT_IN_AGENTS.get(type)?.ignoresDefault === true;
const followsDefault = (run: Run): boolean =>
  !run.definition?.model && !run.definition?.saysInherit && !ignoresDefault(run);

function obstacleFor(planning: Planning, run: Run): ModelNote['reason'] | null {
  const { leavesPins, isForced } = defaultModelState(planning);
  if (ignoresDefault(run)) return 'ignores-default';
  if (run.definition?.saysInherit) return 'plugin-inherits';
  return leavesPins ? null : isForced ? 'forced' : 'old-client';
}

/** Names the agents that plan or review, which a default would move along with the rest. */
function lossOf(moved: readonly Run[]): string {
  const judges = ranked(
    Map.groupBy(
      moved.filter(({ judging }) => judging),
      ({ type }) => type,
    ),
    ([, runs]) => runs.length,
    ([type]) => type,
  ).map(([type, runs]) => `${quoted(type)} (${counted(runs.length, 'run')})`);
  return [
    'Every subagent with no model of its own runs on the cheaper model, whatever its work.',
    judges.length > 0 && `That moves agents that plan or review too: ${list(judges, judges.length)}.`,
    'It includes any whose pin you turned down: "model: inherit" in its file exempts one. Pins and explicit choices hold.',
  ]
    .filter(Boolean)
    .join(' ');
}

export const defaultModel: ActionKind = {
  name: 'default-model',
  isStartup: false,
  title: () => 'Make Sonnet the default for subagents',
  edit: (_, model) => set(model, 'env', SUBAGENT_MODEL_VARIABLE),
  propose(planning) {
    const inheriting = inheritingRuns(planning);
    const others = inheriting.filter((run) => !isOwn(run));
    const movable = defaultModelState(planning).isSet
      ? []
      : others.filter((run) => obstacleFor(planning, run) === null);
    const aim = { kind: this.name, target: 'subagents', file: planning.installation.everywhere.file, project: null };
    const modelNotes = [...Map.groupBy(others, ({ type }) => type)].flatMap(([agentType, runs]): ModelNote[] => {
      const reason = runs[0] && obstacleFor(planning, runs[0]);
      const leaks = count(runs, ({ leak }) => leak);
      const savedUsd = savedOn(
        cheaperModels(planning.evidence).sonnet,
        runs.filter(({ leak }) => leak),
      );
      return reason && leaks > 0 ? [{ agentType, leaks, savedUsd, reason }] : [];
    });
    return {
      proposals: proposeMove(planning, movable, { ...aim, loses: lossOf(inheriting.filter(followsDefault)) }),
      modelNotes,
    };
  },
  followUp: (applied, { runs }) => followUpMove(applied, runs.filter(followsDefault)),
};
