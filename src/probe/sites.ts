import type { Evidence } from '../evidence/evidence.ts';
import { isFresh, type Transcript } from '../evidence/transcript.ts';
import { toolSearchIn } from '../setup/faults/variables.ts';
import { existsHere, projectOf } from '../setup/project-root.ts';
import { UserError } from '../support/errors.ts';
import type { Site } from './trial.ts';

/** A conversation whose start can be made again here. */
export type Sample = Transcript & { project: string };

/** Those in the project that was named, else in any that is on this machine. The best come first. */
export function samplesAmong({ history, isOrdinary }: Evidence, transcripts: readonly Transcript[]): Sample[] {
  const named = history.filter.project;
  const here = projectOf(process.cwd());
  const merit = (one: Transcript): number =>
    2 * Number(one.project === here) + Number(one.kind !== 'session' || isOrdinary(one));
  return transcripts
    .filter(
      (one): one is Sample => isFresh(one) && (named ?? one.project) === one.project && existsHere(one.project ?? ''),
    )
    .reverse()
    .sort((a, b) => merit(b) - merit(a));
}

/** The best fresh session, among those that suit if any does. */
export function sessionSample(evidence: Evidence, suits: (session: Transcript) => boolean): Sample {
  const samples = samplesAmong(evidence, evidence.history.sessions);
  const sample = samples.find(suits) ?? samples[0];
  if (sample) return sample;
  const named = evidence.history.filter.project;
  throw new UserError(
    `verify needs a project whose folder is on this machine and that has a fresh session${named === null ? '' : `, which ${named} is not`}. Name one with --project.`,
  );
}

export function siteOf(evidence: Evidence, sample: Sample, program: string): Site {
  const { project, loadout, requests } = sample;
  const profile = evidence.profileOf(sample);
  return {
    program,
    project,
    installation: evidence.installationOf(sample),
    profile,
    model: requests.find(({ side }) => !side)?.model ?? undefined,
    toolSearch: toolSearchIn(profile.settings, loadout.kinds.has('deferred') || loadout.schemas === null),
  };
}
