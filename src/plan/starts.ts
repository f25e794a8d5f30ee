import type { Evidence } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { type Start, startOf, typicalStart } from '../evidence/typical-start.ts';
import { memoize } from '../support/collections.ts';
import { type FirstRequest, firstRequestOf } from './first-request.ts';

/** The typical start of some sessions of one project. Scripts speak for a project only if it has nothing else. */
export function projectStart({ isOrdinary }: Evidence, sessions: readonly Transcript[]): Start | undefined {
  return typicalStart(sessions.filter(isOrdinary)) ?? typicalStart(sessions);
}

/** Each project's typical start in all history. */
const projectStarts: (evidence: Evidence) => ReadonlyMap<string | null, Start | undefined> = memoize(
  (evidence: Evidence) =>
    new Map(
      [...Map.groupBy(evidence.history.sessions, ({ project }) => project)].map(([project, own]) => [
        project,
        projectStart(evidence, own),
      ]),
    ),
);

const carriedIn = memoize((evidence: Evidence) => memoize((start: Start) => firstRequestOf(evidence, start, true)));
const ownStart = memoize(startOf);

/** All that a conversation's requests carry from its start. A session like its project's typical one goes by that one. */
export function carriedBy(evidence: Evidence, transcript: Transcript): FirstRequest {
  const typical = transcript.kind === 'session' ? projectStarts(evidence).get(transcript.project) : undefined;
  const isAlike =
    typical?.transcript.loadout === transcript.loadout && typical.transcript.firstModel === transcript.firstModel;
  return carriedIn(evidence)(isAlike ? typical : ownStart(transcript));
}
