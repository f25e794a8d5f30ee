import type { Evidence } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { startOf } from '../evidence/typical-start.ts';
import type { Proposal } from '../plan/action-kind.ts';
import { firstRequestOf } from '../plan/first-request.ts';
import { editOf } from '../plan/kinds/index.ts';
import { predictSaving } from '../plan/predict.ts';
import { decisionsOf } from '../plan/reach.ts';
import { hasServer, type Measurement, measure } from './measure.ts';
import type { Sample } from './sites.ts';
import { runTrial, type Site } from './trial.ts';
import { type Verified, verified } from './verified.ts';

export interface Verification {
  project: string;
  /** Of its first request, as it is and with the startup actions. */
  beforeChars: number;
  afterChars: number;
  /** For the measurable startup actions together. */
  predictedChars: number;
  measuredChars: number;
  actions: Verified[];
}

export const shrinks = ({ item, reaches }: Proposal, session: Transcript): boolean =>
  (item?.loadouts.has(session.loadout) ?? false) && reaches(session);

/** Measures startup actions on the first request, each alone and all together. */
export async function verifyStartup(
  evidence: Evidence,
  proposals: readonly Proposal[],
  sample: Sample,
  site: Site,
): Promise<Verification> {
  const request = firstRequestOf(evidence, startOf(sample));
  const predicted = (chosen: readonly Proposal[]): number => predictSaving(request, decisionsOf(chosen)).chars;
  const measureWith = async (chosen: readonly Proposal[]): Promise<Measurement> =>
    measure(await runTrial(site, { edits: chosen.map(({ action }) => editOf(action)) }));
  const asItIs = await runTrial(site, {});
  const before = measure(asItIs);

  function obstacleTo({ item }: Proposal): string | undefined {
    if (item?.kind === 'tool' && !before.tools.includes(item.name)) return 'a headless run lacks the tool';
    if (item?.kind !== 'server') return undefined;
    if (site.profile.unapprovedServers.includes(item.name))
      return 'you have not approved the server, so it was not started';
    return hasServer(asItIs, item.name) ? undefined : 'the server did not connect';
  }

  const actions: Verified[] = [];
  let after = before;
  for (const proposal of proposals) {
    const reason = obstacleTo(proposal);
    if (!reason) after = await measureWith([proposal]);
    const outcome = reason ? { reason } : { measuredChars: before.chars - after.chars };
    actions.push(verified(proposal.action, { predictedChars: predicted([proposal]), ...outcome }));
  }
  const measurable = proposals.filter((proposal) => !obstacleTo(proposal));
  if (measurable.length > 1) after = await measureWith(measurable);
  return {
    project: site.project,
    beforeChars: before.chars,
    afterChars: after.chars,
    predictedChars: predicted(measurable),
    measuredChars: before.chars - after.chars,
    actions,
  };
}
