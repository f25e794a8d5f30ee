import type { RequestGroup } from '../gather/billing.ts';
import type { Filter } from '../gather/scope.ts';
import { DAY_MS } from '../support/format.ts';
import { byLoadout, type Loadout, type Transcript } from './transcript.ts';

/** Everything stored, oldest first. */
export interface History {
  filter: Filter;
  transcripts: Transcript[];
  byId: ReadonlyMap<number, Transcript>;
  sessions: Transcript[];
  shown: { transcripts: Transcript[]; sessions: Transcript[]; runs: Transcript[]; requests: RequestGroup[] };
  /** The first and last moment of what is shown. */
  period: { from: number; to: number } | null;
  /** Evidence is judged against this, not against the clock. */
  now: number;
}

/** Use older than this is shown, but no longer protects an item. */
export const RECENT_DAYS = 90;
const LONGEST_LEAP_MS = 30 * DAY_MS;

/** The start of the newest session, unless it leaps ahead of the two before it, as one with a wrong date would. */
function presentOf(sessions: readonly Transcript[]): number {
  const newest = sessions.flatMap(({ startedAt }) => startedAt || []).slice(-3);
  return newest.findLast((time) => time - (newest[0] ?? 0) <= LONGEST_LEAP_MS) ?? 0;
}

export const isFiltered = ({ filter }: History): boolean => Object.values(filter).some((limit) => limit !== null);

export function isRecent({ now }: History, time: number): boolean {
  // What has no time could be from today.
  return time === 0 || time >= now - RECENT_DAYS * DAY_MS;
}

/** The shown transcripts that had any of these loaded. */
export function transcriptsWith({ shown }: History, loadouts: Iterable<Loadout>): Transcript[] {
  const groups = byLoadout(shown.transcripts);
  return [...loadouts].flatMap((loadout) => groups.get(loadout) ?? []);
}

export function historyOf(transcripts: Transcript[], filter: Filter): History {
  const shown = transcripts.filter((transcript) => transcript.shown);
  const sessions = transcripts.filter(({ kind }) => kind === 'session');
  const start = shown.find(({ startedAt }) => startedAt > 0)?.startedAt;
  const end = shown.reduce((time, { endedAt }) => Math.max(time, endedAt), 0);
  return {
    filter,
    transcripts,
    byId: new Map(transcripts.map((transcript) => [transcript.id, transcript])),
    sessions,
    shown: {
      transcripts: shown,
      sessions: sessions.filter((session) => session.shown),
      runs: shown.filter(({ kind }) => kind === 'run'),
      requests: shown.flatMap(({ shownRequests }) => shownRequests),
    },
    period: start
      ? { from: Math.max(start, filter.since ?? 0), to: Math.min(end, (filter.until ?? Number.POSITIVE_INFINITY) - 1) }
      : null,
    now: presentOf(sessions),
  };
}
