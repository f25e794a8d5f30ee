import type { Selectable } from 'kysely';
import { promptTokens } from '../catalog/tokens.ts';
import type { Fact } from '../transcript/facts.ts';
import type { Schema, Stored, TranscriptRow } from './schema.ts';

/*
 * The same thing is often seen twice: in a copy, in a rewritten file, or before and after its result came.
 * These rules give the same row whichever sighting is stored first.
 */

/** A row of any table of facts. */
export type FactRow = Stored<Fact> &
  Partial<Pick<Schema['calls'], 'position' | 'resultChars' | 'tool' | 'target'>> &
  Partial<Pick<Schema['requests'], 'finished' | 'input' | 'output' | 'cacheRead' | 'cacheWrite' | 'cacheWrite1h'>> &
  Partial<Pick<Schema['spawns'], 'completedAt' | 'agentType'> & Pick<Schema['hookRuns'], 'program'>>;

function least(a: number | null, b: number | null): number | null {
  return a && b ? Math.min(a, b) : a || b;
}

/** Token counts belong together, so they come whole from the sighting that got furthest. */
function tokensOf(stored: Schema['requests'], seen: Schema['requests']): Partial<FactRow> {
  // A replay elsewhere can carry the larger context of the side question that replayed it.
  const winsTie = promptTokens(seen) === least(promptTokens(seen), promptTokens(stored));
  const { input, output, cacheRead, cacheWrite, cacheWrite1h } =
    seen.output > stored.output || (seen.output === stored.output && winsTie) ? seen : stored;
  return { input, output, cacheRead, cacheWrite, cacheWrite1h };
}

/** What either sighting knows; of two numbers, the larger. Its place is that of `placed`. */
export function mergeFacts(stored: FactRow, seen: FactRow, placed: FactRow = stored): FactRow {
  const merged: Record<string, unknown> = { ...stored };
  for (const key of Object.keys(stored) as (keyof FactRow)[]) {
    const [before, now] = [stored[key], seen[key] ?? null];
    if (now !== null && !(typeof now === 'number' && typeof before === 'number' && before > now)) merged[key] = now;
  }
  const { transcriptId, copied, fileId, line, position = null, readerVersion } = placed;
  return Object.assign(
    merged as FactRow,
    { transcriptId, copied, fileId, line, readerVersion, at: least(stored.at, seen.at) },
    position !== null && { position },
    'output' in stored && tokensOf(stored as Schema['requests'], seen as Schema['requests']),
  );
}

/** A later line of the fact, such as a call's result, was there once and is not now. */
function lacksEnd(stored: FactRow, seen: FactRow): boolean {
  const hasEnd = ({ finished, resultChars, completedAt }: FactRow): boolean =>
    finished === 1 || typeof (resultChars ?? completedAt) === 'number';
  return hasEnd(stored) && !hasEnd(seen);
}

/** A file may write its history out again further on. The first telling is the one that was sent. */
function isRepeat(stored: FactRow, seen: FactRow): boolean {
  const isSameReading = stored.fileId === seen.fileId && stored.readerVersion === seen.readerVersion;
  return isSameReading && (seen.position ?? 0) > (stored.position ?? Number.POSITIVE_INFINITY);
}

/**
 * The row to keep when a transcript's fact is read again. A better reader replaces what an older one made of the same
 * lines. `isEcho` marks a sighting that only repeats, elsewhere, what is known at first hand.
 */
export function updateFact(stored: FactRow, seen: FactRow, isEcho: boolean): FactRow {
  const isOwnLine = !isEcho || stored.fileId === seen.fileId;
  const merged = mergeFacts(stored, seen, !isOwnLine || isRepeat(stored, seen) ? stored : seen);
  // A file may repeat a message further down, and it keeps its first place.
  const position = least(stored.position ?? null, seen.position ?? null);
  if (stored.readerVersion >= seen.readerVersion) return { ...merged, position, copied: stored.copied };
  // Names come from a fact's first line, and an older reader's may be words that were never to be stored.
  const names = { target: seen.target, program: seen.program };
  return { ...(isOwnLine && !lacksEnd(stored, seen) ? seen : merged), ...names, copied: stored.copied };
}

type Transcript = Omit<Selectable<TranscriptRow>, 'id' | 'startupId'>;

/** The sighting that has the conversation's real beginning describes it. */
export function mergeTranscripts(stored: Transcript, seen: Transcript): Transcript {
  const begins = ({ firstRequestAt }: Transcript): number => firstRequestAt ?? Number.MAX_SAFE_INTEGER;
  const isCorrection = stored.readerVersion < seen.readerVersion && seen.secondHand <= stored.secondHand;
  const startsAlike = isCorrection && stored.firstRequest === seen.firstRequest;
  const endsAlike = isCorrection && stored.lastRequest === seen.lastRequest;
  const storedIsBetter = !startsAlike && (stored.secondHand - seen.secondHand || begins(stored) - begins(seen)) < 0;
  const [better, other] = storedIsBetter ? [stored, seen] : [seen, stored];
  const known = Object.fromEntries(Object.entries(better).filter(([, value]) => value !== null));
  const [earlier, later] = !endsAlike && (stored.endedAt ?? 0) > (seen.endedAt ?? 0) ? [seen, stored] : [stored, seen];
  return {
    ...other,
    ...known,
    // A worktree that has since been removed can no longer be traced to its repository.
    project: stored.cwd === (better.cwd ?? other.cwd) ? stored.project : seen.project,
    helper: stored.helper || seen.helper,
    roams: stored.roams || seen.roams,
    openedAt: startsAlike ? seen.openedAt : least(stored.openedAt, seen.openedAt),
    startedAt: startsAlike ? seen.startedAt : least(stored.startedAt, seen.startedAt),
    endedAt: later.endedAt,
    lastRequest: later.lastRequest ?? earlier.lastRequest,
    reportedUsd: later.reportedUsd ?? earlier.reportedUsd,
  };
}
