import { count, memoize, sum } from '../support/collections.ts';
import type { Evidence } from './evidence.ts';
import { isRecent } from './history.ts';

/** Damaged lines, as a share of requests, from which a missed use becomes likely. */
const TOLERATED_DAMAGE = 0.01;

/** Whether the one use of something may be in what could not be read. A file that has been removed holds nothing back. */
export const isScanIncomplete: (evidence: Evidence) => boolean = memoize(
  ({ scan, history, installations, losses }: Evidence) => {
    if (scan.unreadable.length > 0 || installations.some(({ lastCounted }) => lastCounted === null)) return true;
    const damage = losses.filter(
      ({ file, kind, endedAt }) => kind !== 'unfinished' && scan.files.has(file) && isRecent(history, endedAt ?? 0),
    );
    const requests = sum(history.transcripts, (transcript) => sum(transcript.requests, (group) => group.requests));
    return (
      count(damage, ({ kind }) => kind !== 'damaged') > 0 || damage.length > Math.max(2, requests * TOLERATED_DAMAGE)
    );
  },
);
