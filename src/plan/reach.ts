import type { Evidence } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { Proposal } from './action-kind.ts';

/** Finds the proposals that reach a conversation, without going through those of every other project. */
export function reachIndex(
  { profileOf }: Evidence,
  proposals: readonly Proposal[],
): (transcript: Transcript) => Proposal[] {
  const byFile = Map.groupBy(proposals, ({ action: { project, file }, item }) =>
    item && project !== null ? file : null,
  );
  return (transcript) =>
    [...(byFile.get(null) ?? []), ...(byFile.get(profileOf(transcript).file ?? '') ?? [])].filter(({ reaches }) =>
      reaches(transcript),
    );
}

export const decisionsOf = (proposals: readonly Proposal[]): string[] => proposals.map(({ action }) => action.decision);
