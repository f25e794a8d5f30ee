import type { Books, Charged } from '../../evidence/ledger.ts';
import { sum } from '../../support/collections.ts';

/** The client rounds differently, so a total this little lower still covers every request. */
const ROUNDING = 0.999;

/** A fork's total includes its origin's, a filter cuts a total short, and an unpriced model leaves a hole in ours. */
function isComparable({ conversation: { requests, asides } }: Charged): boolean {
  return [...requests, ...asides].every(({ shown, usd }) => shown && usd !== null);
}

/** The client's own totals against ours. The difference is requests that leave no row, such as compactions and titles. */
export function reconcile({ accounts }: Books) {
  const sessions = [...Map.groupBy(accounts, ({ transcript }) => transcript.session).values()]
    .filter((own) => own.some(({ transcript }) => transcript.shown && transcript.reportedUsd !== null))
    .map((own) => ({
      isComparable: own.every(isComparable),
      reportedUsd: sum(own, ({ transcript }) => transcript.reportedUsd),
      recordedUsd: sum(own, ({ shownUsd }) => shownUsd),
    }));
  if (sessions.length === 0) return null;
  // A lower total was written before the session's end, or at other prices.
  const compared = sessions.filter((one) => one.isComparable && one.reportedUsd >= one.recordedUsd * ROUNDING);
  const reportedUsd = sum(compared, (one) => one.reportedUsd);
  const recordedUsd = sum(compared, (one) => one.recordedUsd);
  return {
    sessions: compared.length,
    leftOut: sessions.length - compared.length,
    reportedUsd,
    recordedUsd,
    unrecordedUsd: compared.length > 0 ? Number(Math.max(0, reportedUsd - recordedUsd).toFixed(6)) : null,
  };
}
