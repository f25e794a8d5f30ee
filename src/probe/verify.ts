import type { Evidence } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { startOf } from '../evidence/typical-start.ts';
import type { Action } from '../plan/action.ts';
import type { Proposal as Removal } from '../plan/action-kind.ts';
import { settingsOf } from '../plan/edits.ts';
import { firstRequestOf } from '../plan/first-request.ts';
import { editOf } from '../plan/kinds/index.ts';
import type { Plan } from '../plan/plan.ts';
import { predictSaving } from '../plan/predict.ts';
import { decisionsOf } from '../plan/reach.ts';
import { setting, variable } from '../setup/settings.ts';
import { UserError } from '../support/errors.ts';
import { asArray, type JsonObject } from '../support/json.ts';
import { locationOf, type Measurement, measure, runClient } from './client.ts';
import { refuseUnlessContained, routeTo } from './routing.ts';
import { startStub } from './stub.ts';

export interface Verification {
  project: string;
  beforeChars: number;
  afterChars: number;
  /** For the measurable actions together. */
  predictedChars: number;
  measuredChars: number;
  actions: (Pick<Action, 'id' | 'kind' | 'target'> & {
    predictedChars: number;
    measuredChars: number | null;
    measurable: boolean;
  })[];
}

export interface VerifyOptions {
  program: string;
  onStart: (runs: number) => void;
}

/** Measures the plan for the project of `sample`, its newest fresh session, without applying it. */
export async function verify(
  evidence: Evidence,
  plan: Plan,
  sample: Transcript & { project: string },
  options: VerifyOptions,
): Promise<Verification> {
  const { settings } = evidence.profileOf(sample);
  const installation = evidence.installationOf(sample);
  refuseUnlessContained(settings);
  const request = firstRequestOf(evidence, startOf(sample));
  const removals = plan.proposals.filter(({ item, reaches }) => reaches(sample) && item?.loadouts.has(sample.loadout));
  // Schemas differ by model. A model in settings may carry a context size that transcripts drop, so it is left to stand.
  const model = sample.requests.find(({ side }) => !side)?.model;
  const modelArgs =
    model && !setting(settings, 'model') && !variable(settings, 'ANTHROPIC_MODEL') ? [`--model=${model}`] : [];
  let received: JsonObject[] = [];
  const stub = await startStub((body) => {
    received.push(body);
    return [{ type: 'text', text: 'ok' }];
  });
  const env = routeTo(
    stub.url,
    settings,
    installation.stateVariables,
    sample.loadout.kinds.has('deferred') || sample.loadout.schemas === null,
  );

  async function measureWith(chosen: readonly Removal[]): Promise<Measurement> {
    received = [];
    const trial = {
      ...settingsOf(chosen.map(({ action }) => editOf(action))),
      disableAllHooks: true,
      apiKeyHelper: '',
      env,
    };
    const code = await runClient(options.program, [...modelArgs, '--settings', JSON.stringify(trial)], sample.project, {
      ...env,
      ...locationOf(installation),
    });
    const first = received.find(({ tools }) => asArray(tools).length > 0);
    if (!first)
      throw new UserError(
        `The client ended (exit ${code}) without sending a request to the stub. Check that "claude -p hi" works in ${sample.project}.`,
      );
    return measure(first);
  }

  try {
    options.onStart(removals.length + 2);
    const before = await measureWith([]);
    const isThere = ({ item }: Removal): boolean => item?.kind !== 'tool' || before.tools.includes(item.name);
    const predicted = (chosen: readonly Removal[]): number => predictSaving(request, decisionsOf(chosen)).chars;
    const actions: Verification['actions'] = [];
    for (const removal of removals) {
      const { id, kind, target } = removal.action;
      const measuredChars = isThere(removal) ? before.chars - (await measureWith([removal])).chars : null;
      actions.push({
        id,
        kind,
        target,
        predictedChars: predicted([removal]),
        measuredChars,
        measurable: measuredChars !== null,
      });
    }
    const after = removals.length > 0 ? await measureWith(removals) : before;
    return {
      project: sample.project,
      beforeChars: before.chars,
      afterChars: after.chars,
      predictedChars: predicted(removals.filter(isThere)),
      measuredChars: before.chars - after.chars,
      actions,
    };
  } finally {
    stub.close();
  }
}
