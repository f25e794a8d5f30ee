import { BUILT_IN_AGENTS, clientHas, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { isTopTier, type Model, parseModel, satisfies } from '../catalog/models.ts';
import type { RunWork } from '../gather/run-work.ts';
import type { Agent } from '../setup/definitions.ts';
import type { Profile } from '../setup/inventory.ts';
import { forcesSubagentModel, variable } from '../setup/settings.ts';
import { memoize } from '../support/collections.ts';
import type { History } from './history.ts';
import type { Transcript } from './transcript.ts';

export type ModelCause = 'per-call' | 'frontmatter' | 'env' | 'built-in' | 'fork' | 'inherited' | 'unknown';

/** A subagent run, judged. */
export interface Run {
  transcript: Transcript;
  type: string;
  definition: Agent | undefined;
  parentModel: Model | null;
  requestedModel: string | null;
  cause: ModelCause;
  /** Null where only its result is left. */
  calls: number | null;
  mechanical: boolean;
  delegating: boolean;
  /** It changed no file and ended in a long answer, as a planner or a reviewer does. */
  judging: boolean;
  leak: boolean;
  /** It may have leaked: its model, the cause of that or its work is not known. */
  unjudged: boolean;
}

const LONG_ANSWER_CHARS = 2000;

export function agentTypeOf({ agentType, spawn }: Transcript): string {
  return agentType ?? (spawn ? 'general-purpose' : '(unknown)');
}

const defaultModelIn = memoize(({ settings }: Profile) => variable(settings, SUBAGENT_MODEL_VARIABLE));

/** Today's settings may not be those of the run, so a cause counts only if it explains the model that was served. */
function causeOf(
  run: Pick<Run, 'transcript' | 'type' | 'definition' | 'parentModel' | 'requestedModel'>,
  profile: Profile,
): ModelCause {
  const { transcript, type, definition, parentModel, requestedModel } = run;
  const { firstModel: served, version } = transcript;
  if (type === 'fork') return 'fork';
  const builtIn = definition ? undefined : BUILT_IN_AGENTS.get(type);
  const byVariable = satisfies(defaultModelIn(profile), served);
  if (byVariable && (!clientHas(version, 'subagentModelIsDefault') || forcesSubagentModel(profile, version)))
    return 'env';
  if (requestedModel !== null)
    return satisfies(requestedModel, served) || served.family === 'unknown' ? 'per-call' : 'unknown';
  if (satisfies(definition?.model, served)) return 'frontmatter';
  const builtInFamily =
    builtIn && type === 'Explore' && !clientHas(version, 'exploreInherits') ? 'haiku' : builtIn?.family;
  if (builtInFamily === served.family) return 'built-in';
  if (byVariable && !builtIn?.ignoresDefault && !definition?.saysInherit) return 'env';
  // With no record of the spawn, the parent's model may just as well have been asked for.
  const namedNone = transcript.spawn !== null || transcript.namedModel === 'inherit';
  return namedNone && served.label !== 'unknown' && served.label === parentModel?.label ? 'inherited' : 'unknown';
}

export function judgeRuns(
  history: History,
  workRows: readonly RunWork[],
  profileOf: (transcript: Transcript) => Profile,
): Run[] {
  const sessionModels = new Map(history.sessions.map(({ session, model }) => [session, model]));
  const workOf = new Map(workRows.map((row) => [row.id, row]));
  return history.transcripts
    .filter(({ kind }) => kind === 'run')
    .map((transcript) => {
      const { spawn, namedModel } = transcript;
      const profile = profileOf(transcript);
      const type = agentTypeOf(transcript);
      const named = spawn ? spawn.requestedModel : namedModel;
      const known = {
        transcript,
        type,
        definition: profile.agents.find(({ name }) => name === type),
        parentModel: spawn?.parentModel
          ? parseModel(spawn.parentModel)
          : (sessionModels.get(transcript.session) ?? null),
        requestedModel: named === 'inherit' ? null : named,
      };
      const cause = causeOf(known, profile);
      const work = workOf.get(transcript.id);
      const mechanical = work !== undefined && work.calls > 0 && work.calls === work.fileAndShellCalls;
      const judging = work !== undefined && work.edits === 0 && work.answerChars >= LONG_ANSWER_CHARS;
      const leak = mechanical && !judging && cause === 'inherited' && isTopTier(transcript.model);
      const mayLeak =
        (!work || (mechanical && !judging)) &&
        (cause === 'inherited' || cause === 'unknown') &&
        (isTopTier(transcript.model) || transcript.model.family === 'unknown');
      const delegating = (work?.delegations ?? 0) > 0;
      return Object.assign(known, {
        cause,
        calls: work?.calls ?? null,
        mechanical,
        delegating,
        judging,
        leak,
        unjudged: mayLeak && !leak,
      });
    });
}
