import { count, memoize, sum, unique } from '../support/collections.ts';
import type { Unreadable } from '../transcript/find-files.ts';
import type { Evidence } from './evidence.ts';
import { isRecent } from './history.ts';
import type { Transcript } from './transcript.ts';

/** A few gaps must not swing the advice. Beyond these, a missed use becomes likely. */
const TOLERATED = { count: 2, share: 0.01 };

const isMany = (gaps: number, of: number): boolean => gaps > Math.max(TOLERATED.count, of * TOLERATED.share);

/** A broken link may have led to a folder or a transcript, unless its name says otherwise. */
const mayHoldHistory = ({ path, reason }: Unreadable): boolean =>
  reason !== 'broken link' || !/\.(?:md|txt|json|log)$/.test(path);

/** Whether too many of these recent sessions have a run that is known only from its result. */
export function lacksManyRuns({ history }: Evidence, transcripts: readonly Transcript[]): boolean {
  const recent = transcripts.filter(({ endedAt }) => isRecent(history, endedAt));
  const lacking = unique(recent.filter(({ resultOnly }) => resultOnly).map(({ session }) => session));
  return isMany(
    lacking.length,
    count(recent, ({ kind }) => kind === 'session'),
  );
}

/** Whether the one use of something may be in what could not be read. A file that has been removed holds nothing back. */
export const isScanIncomplete: (evidence: Evidence) => boolean = memoize(
  ({ scan, history, installations, losses }: Evidence) => {
    if (scan.unreadable.some(mayHoldHistory) || installations.some(({ lastCounted }) => lastCounted === null))
      return true;
    const damage = losses.filter(
      ({ file, kind, endedAt }) => kind !== 'unfinished' && scan.files.has(file) && isRecent(history, endedAt ?? 0),
    );
    const requests = sum(history.transcripts, (transcript) => sum(transcript.requests, (group) => group.requests));
    const wholeFiles = unique(damage.filter(({ endedAt }) => endedAt === null).map(({ file }) => file));
    return (
      damage.some(({ kind }) => kind !== 'damaged') ||
      isMany(damage.length, requests) ||
      isMany(wholeFiles.length, scan.files.size)
    );
  },
);
