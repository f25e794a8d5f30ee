import type { Selectable } from 'kysely';
import type { Stored, TranscriptRow } from '../store/schema.ts';
import { type Fact, promptTokens, type RequestFact } from '../transcript/facts.ts';

/*
 * The same thing is often seen twice: in a copy, in a rewritten file, or before and after its result came.
 * These rules give the same row whichever sighting is stored first.
 */

function least(a: number | null, b: number | null): number | null {
  return a && b ? Math.min(a, b) : a || b;
}

/** What either sighting knows; of two numbers, the larger. It stays where it is stored, unless it `hasMoved`. */
export function mergeFacts<Row extends Stored<Fact>>(stored: Row, seen: Row, hasMoved = false): Row {
  const merged = { ...stored };
  for (const key of Object.keys(seen) as (keyof Row)[]) {
    const [before, now] = [stored[key], seen[key]];
    merged[key] =
      now === null || (typeof now === 'number' && typeof before === 'number' && before > now) ? before : now;
  }
  const { fileId, line } = (hasMoved ? seen : stored) as { fileId?: number; line?: number };
  return { ...merged, fileId, line, transcriptId: stored.transcriptId, at: least(stored.at, seen.at) };
}

/** Token counts belong together, so they come whole from the sighting that got furthest. */
export function mergeRequests(stored: Stored<RequestFact>, seen: Stored<RequestFact>): Stored<RequestFact> {
  // A replay elsewhere can carry the larger context of the side question that replayed it.
  const winsTie = promptTokens(seen) === least(promptTokens(seen), promptTokens(stored));
  const { input, output, cacheRead, cacheWrite, cacheWrite1h } =
    seen.output > stored.output || (seen.output === stored.output && winsTie) ? seen : stored;
  return { ...mergeFacts(stored, seen), input, output, cacheRead, cacheWrite, cacheWrite1h };
}

type Transcript = Omit<Selectable<TranscriptRow>, 'id' | 'startupId' | 'activity'>;

/** The sighting that has the conversation's real beginning describes it. */
export function mergeTranscripts(stored: Transcript, seen: Transcript): Transcript {
  const begins = ({ firstRequestAt }: Transcript): number => firstRequestAt ?? Number.MAX_SAFE_INTEGER;
  const storedIsBetter = (stored.secondHand - seen.secondHand || begins(stored) - begins(seen)) < 0;
  const [better, other] = storedIsBetter ? [stored, seen] : [seen, stored];
  const known = Object.fromEntries(Object.entries(better).filter(([, value]) => value !== null));
  const [earlier, later] = (stored.endedAt ?? 0) > (seen.endedAt ?? 0) ? [seen, stored] : [stored, seen];
  return {
    ...other,
    ...known,
    // A worktree that has since been removed can no longer be traced to its repository.
    project: stored.cwd === (better.cwd ?? other.cwd) ? stored.project : seen.project,
    helper: stored.helper || seen.helper,
    openedAt: least(stored.openedAt, seen.openedAt),
    startedAt: least(stored.startedAt, seen.startedAt),
    endedAt: later.endedAt,
    lastRequest: later.lastRequest ?? earlier.lastRequest,
  };
}
