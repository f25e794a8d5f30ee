import { BUILT_IN_AGENTS, clientHas, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { costOf, isTopTier, type Model, newestOfFamily, parseModel } from '../catalog/models.ts';
import type { Evidence } from '../history/evidence.ts';
import { forcesSubagentModel, type Run } from '../history/runs.ts';
import type { Installation } from '../setup/inventory.ts';
import { variable } from '../setup/settings.ts';
import type { RequestGroup } from '../store/activity.ts';
import type { Kept } from '../store/decisions.ts';
import { groupBy, memoize, sumKnown, unique } from '../support/collections.ts';
import { counted, number } from '../support/format.ts';
import { type Action, DEFAULT_MODEL } from './action.ts';
import { isRecent } from './restraint.ts';

/** Below this share of mechanical runs, an agent's work is mostly of a kind that may need the stronger model. */
const MIN_LEAK_SHARE = 1 / 3;

/** A leak that no action here can close, and what stands in the way. */
export interface ModelNote {
  agentType: string;
  leaks: number;
  /** Over the period shown, on Sonnet. */
  savedUsd: number | null;
  reason: 'ignores-default' | 'plugin-inherits' | 'old-client' | 'forced';
}

export function cheaperModels({ history }: Evidence): { sonnet: Model; haiku: Model } {
  const seen = unique(history.transcripts.map(({ model }) => model));
  return { sonnet: newestOfFamily(DEFAULT_MODEL, seen), haiku: newestOfFamily('haiku', seen) };
}

const leakedCostOn = memoize((model: Model | undefined) => {
  const costIn = (group: RequestGroup): number | null => {
    const served = parseModel(group.model);
    // An unpriced model is left out on both sides, so that the two figures cover the same tokens.
    return group.advisor || !isTopTier(served) || costOf(group, served) === null
      ? null
      : costOf(group, model ?? served);
  };
  return memoize(({ transcript }: Run) => sumKnown(transcript.shownRequests, costIn));
});

/** What the runs' top-tier requests in the period cost, or would have cost on `model`. An advisor is no part of it. */
export function leakedCost(runs: readonly Run[], model?: Model): number | null {
  return sumKnown(runs, leakedCostOn(model));
}

function savedOn(model: Model, leaks: readonly Run[]): number | null {
  const cost = leakedCost(leaks);
  return cost === null ? null : cost - (leakedCost(leaks, model) ?? 0);
}

function isOwn({ definition }: Run): boolean {
  return definition?.owner === 'user' || definition?.owner === 'project';
}

export function planModelFixes(
  evidence: Evidence,
  installation: Installation,
  kept: readonly Kept[],
): { actions: Action[]; notes: ModelNote[] } {
  const { configDir, everywhere } = installation;
  const version =
    evidence.history.sessions.findLast(({ configDirs }) => configDirs.includes(configDir))?.version ?? null;
  const hasDefault = variable(everywhere.settings, SUBAGENT_MODEL_VARIABLE) !== '';
  const isForced = forcesSubagentModel(everywhere, version);
  const defaultKeepsPins = clientHas(version, 'subagentModelIsDefault') && !isForced;
  const { sonnet, haiku } = cheaperModels(evidence);
  const inherited = evidence.runs.filter(
    ({ transcript, cause, definition }) =>
      cause === 'inherited' &&
      isTopTier(transcript.model) &&
      !definition?.model &&
      transcript.configDirs.includes(configDir) &&
      isRecent(evidence, transcript.startedAt),
  );
  const actions: Action[] = [];

  function propose(runs: Run[], action: Pick<Action, 'kind' | 'target' | 'file' | 'project' | 'loses'>): void {
    const leaks = runs.filter(({ leak }) => leak);
    if (leaks.length === 0 || leaks.length < runs.length * MIN_LEAK_SHARE) return;
    if (kept.some(({ kind, target, file }) => kind === action.kind && target === action.target && file === action.file))
      return;
    actions.push({
      id: '',
      ...action,
      bySwitch: false,
      configDir,
      evidence: `${number(leaks.length)} of ${counted(runs.length, 'run')} that inherited a top-tier model did only file and shell work`,
      savedChars: null,
      savedTokens: null,
      savedUsd: savedOn(sonnet, leaks),
      savedUsdWithHaiku: savedOn(haiku, leaks),
    });
  }

  // Where the variable beats frontmatter, a pin would change nothing.
  if (!hasDefault || defaultKeepsPins) {
    for (const [file, runs] of groupBy(inherited.filter(isOwn), ({ definition }) => definition?.file ?? '')) {
      const [{ type, definition, transcript }] = runs as [Run];
      const project = definition?.owner === 'project' ? transcript.project : null;
      propose(runs, {
        kind: 'pin-model',
        target: type,
        file,
        project,
        loses: 'It no longer follows the session’s model. A spawn that names a model still gets it.',
      });
    }
  }

  const others = inherited.filter((run) => !isOwn(run));
  const obstacleFor = ({ type, definition }: Run): ModelNote['reason'] | null => {
    if (BUILT_IN_AGENTS.get(type)?.ignoresDefault) return 'ignores-default';
    if (definition?.saysInherit) return 'plugin-inherits';
    return defaultKeepsPins ? null : isForced ? 'forced' : 'old-client';
  };
  if (!hasDefault) {
    const loses =
      'Every subagent with no model of its own runs on the cheaper model, whatever its work. That includes any whose pin you turned down: "model: inherit" exempts one. Pins and explicit choices hold.';
    propose(
      others.filter((run) => obstacleFor(run) === null),
      { kind: 'default-model', target: 'subagents', file: everywhere.file, project: null, loses },
    );
  }
  const notes = [...groupBy(others, ({ type }) => type)].flatMap(([agentType, runs]) => {
    const reason = runs[0] && obstacleFor(runs[0]);
    const leaks = runs.filter(({ leak }) => leak);
    return reason && leaks.length > 0
      ? [{ agentType, leaks: leaks.length, savedUsd: savedOn(sonnet, leaks), reason }]
      : [];
  });
  return { actions, notes };
}
