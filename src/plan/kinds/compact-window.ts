import { clientHas, firstVersionWith } from '../../catalog/client.ts';
import { COMPACTION, WINDOWS } from '../../catalog/compaction.ts';
import { listPrice } from '../../evidence/cost.ts';
import { conversations } from '../../gather/conversations.ts';
import { thrashing } from '../../gather/thrashing.ts';
import type { Conversation } from '../../ledger/conversation.ts';
import { replay } from '../../ledger/replay.ts';
import { count, memoize, sum } from '../../support/collections.ts';
import { counted, number, percent, usd } from '../../support/format.ts';
import { type ActionKind, newAction } from '../action-kind.ts';
import { compactionUnder } from '../compaction.ts';
import { set } from '../edits.ts';
import { TOO_EARLY } from '../outcome.ts';
import { spendChange } from '../spend-change.ts';

/** A smaller one loses too much detail, and risks thrashing. */
const WINDOW = Math.min(...WINDOWS);
const THRESHOLD = WINDOW - COMPACTION.reserve;
const MIN_SHARE = 0.1;

export const compactWindow: ActionKind = {
  name: 'compact-window',
  isStartup: false,
  title: (target) => `Compact at a window of ${number(Number(target))} tokens`,
  edit: ({ target }) => set(Number(target), 'autoCompactWindow'),

  async propose(planning) {
    const { evidence, installation, destinations, version } = planning;
    const aim = { kind: this.name, target: String(WINDOW), file: installation.everywhere.file, project: null };
    if (!clientHas(version, 'autoCompactWindow') || planning.isKept(aim)) return { proposals: [] };
    const { transcripts } = destinations.everywhere;
    const own = new Set(transcripts.map(({ id }) => id));
    const long = (await evidence.gather(conversations)).filter(
      (one) => own.has(one.transcriptId) && one.peakContext > THRESHOLD,
    );

    const asToday = memoize((ignoresFilter: boolean) =>
      replay(long, { ignoresFilter, compactsAt: compactionUnder(evidence) }),
    );
    function savedBy(difference: { window?: number; version?: string }, { ignoresFilter = false } = {}) {
      const today = asToday(ignoresFilter);
      const then = replay(long, {
        ignoresFilter,
        compactsAt: compactionUnder(evidence, { ...difference, installation }),
      });
      return { savedUsd: today.usd - then.usd, addedCompactions: then.compactions - today.compactions };
    }

    const spent = sum(transcripts, ({ requests }) => listPrice(requests));
    if (spent === 0 || savedBy({ window: WINDOW }, { ignoresFilter: true }).savedUsd < spent * MIN_SHARE)
      return { proposals: [] };
    const { savedUsd, addedCompactions } = savedBy({ window: WINDOW });
    const updated = firstVersionWith('defaultCompactWindow');
    const savedUsdByUpdate = clientHas(version, 'defaultCompactWindow') ? 0 : savedBy({ version: updated }).savedUsd;
    const byUpdate = `; updating the client to ${updated} or later would by itself save ${usd(savedUsdByUpdate)}, ${percent(savedUsdByUpdate / savedUsd)} of this`;
    const ranPast = count(long, ({ requests }) => requests.some(({ shown, context }) => shown && context > THRESHOLD));
    const action = newAction(planning, {
      ...aim,
      evidence: `${counted(ranPast, 'conversation')} ran past ${number(THRESHOLD)} tokens; ${counted(addedCompactions, 'more compaction')}${savedUsdByUpdate > 0 && savedUsd > 0 ? byUpdate : ''}`,
      loses: `A long session or subagent is summarised at about ${number(THRESHOLD)} tokens. Each compaction takes minutes, and detail from before it is gone unless it is read again.`,
      savedUsd,
      basis: 'modelled',
      windows: WINDOWS.map((window) => ({ window, compactsAt: window - COMPACTION.reserve, ...savedBy({ window }) })),
      savedUsdByUpdate,
    });
    return { proposals: [{ action, compactWindow: WINDOW, reaches: (transcript) => own.has(transcript.id) }] };
  },

  async followUp(applied, inquiry) {
    const later = new Set(applied.after.map(({ id }) => id));
    const outcome = { ...TOO_EARLY, samples: count(applied.after, ({ kind }) => kind === 'session') };
    const stops = count(await inquiry.gather(thrashing), ({ transcriptId }) => later.has(transcriptId));
    if (stops > 0)
      return {
        ...outcome,
        verdict: 'hurt',
        harm: `the client stopped ${counted(stops, 'turn')} because the context refilled as fast as it was compacted`,
      };
    const { usdPerRequestBefore: before, usdPerRequestAfter: after } = spendChange(applied);
    if (before !== null && after !== null)
      return after < before
        ? { ...outcome, verdict: 'worked' }
        : { ...outcome, verdict: 'hurt', harm: 'spend per request did not fall' };
    const compactsThere = ({ transcriptId, requests }: Conversation): boolean =>
      later.has(transcriptId) &&
      requests.some(
        ({ compacted }, index) =>
          compacted && Math.abs((requests[index - 1]?.context ?? 0) - THRESHOLD) < COMPACTION.reserve,
      );
    return (await inquiry.gather(conversations)).some(compactsThere) ? { ...outcome, verdict: 'worked' } : outcome;
  },
};
