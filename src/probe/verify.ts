import type { Evidence } from '../evidence/evidence.ts';
import type { Proposal } from '../plan/action-kind.ts';
import { isStartupAction } from '../plan/kinds/index.ts';
import { decisionsOf } from '../plan/reach.ts';
import { refuseUnlessContained } from './routing.ts';
import { sessionSample, siteOf } from './sites.ts';
import { verified } from './verified.ts';
import { verifyOther } from './verify-other.ts';
import { shrinks, type Verification, verifyStartup } from './verify-startup.ts';

export interface VerifyOptions {
  program: string;
  /** The actions were asked for by name, so a project that has them is looked for, and each gets an answer. */
  isNamed: boolean;
  onStart: (runs: number) => void;
}

/** Measures actions on the user's own client, without applying them. */
export async function verify(
  evidence: Evidence,
  proposals: readonly Proposal[],
  { program, isNamed, onStart }: VerifyOptions,
): Promise<Verification> {
  const startup = proposals.filter(({ action }) => isStartupAction(action));
  const others = proposals.filter(({ action }) => !isStartupAction(action));
  const sample = sessionSample(
    evidence,
    (session) => !isNamed || startup.some((proposal) => shrinks(proposal, session)),
  );
  const site = siteOf(evidence, sample, program);
  refuseUnlessContained(site.profile.settings);
  const here = startup.filter((proposal) => shrinks(proposal, sample));
  onStart(here.length + 2 + 3 * others.length);

  const verification = await verifyStartup(evidence, here, sample, site);
  const answered = new Set(decisionsOf(here));
  for (const { action } of isNamed ? startup : []) {
    if (!answered.has(action.decision))
      verification.actions.push(verified(action, { reason: `it changes nothing in ${site.project}` }));
    answered.add(action.decision);
  }
  for (const proposal of others) verification.actions.push(await verifyOther(evidence, proposal, program));
  return verification;
}
