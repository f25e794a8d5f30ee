import { clientHas, firstVersionWith } from '../../catalog/client.ts';
import { COMPACTION, WINDOWS } from '../../catalog/compaction.ts';
import { parseModel } from '../../catalog/models.ts';
import { listPrice } from '../../evidence/cost.ts';
import { conversations } from '../../gather/conversations.ts';
import { thrashing } from '../../gather/thrashing.ts';
import type { Conversation } from '../../ledger/conversation.ts';
import { type ReplayOptions, replay } from '../../ledger/replay.ts';
import { windowInForce, withWindow } from '../../setup/compaction.ts';
import { allProfiles } from '../../setup/inventory.ts';
import type { Settings } from '../../setup/settings.ts';
import { count, memoize, sum } from '../../support/collections.ts';
import { counted, number, percent } from '../../support/format.ts';
import { type ActionKind, newAction, type Planning } from '../action-kind.ts';
import { compactionUnder, followsSettings } from '../compaction.ts';
import { set } from '../edits.ts';
import { TOO_EARLY } from '../outcome.ts';
import { spendChange } from '../spend-change.ts';

/** A smaller one loses too much detail, and risks thrashing. */
const WINDOW = Math.min(...WINDOWS);
const THRESHOLD = WINDOW - COMPACTION.reserve;
const MIN_SHARE = 0.1;
/** The advice and its evidence rest on all history. Only the dollars follow a filter. */
const ALL_HISTORY = { ignoresFilter: true };

/** A percentage that is set would take the window below its promise. */
function wouldCompactSooner({ installation, version }: Planning): boolean {
  const under = (settings: Settings): number => windowInForce({ settings, version }, parseModel(null)).compactsAt ?? 0;
  return allProfiles(installation).some(
    ({ settings }) => under(withWindow(settings, WINDOW)) < Math.min(THRESHOLD, under(settings)),
  );
}

function compactsAtWindow({ requests }: Conversation): boolean {
  return requests.some(
    ({ compacted }, index) =>
      compacted && Math.abs((requests[index - 1]?.context ?? 0) - THRESHOLD) < COMPACTION.reserve,
  );
}

export const compactWindow: ActionKind = {
  name: 'compact-window',
  isStartup: false,
  title: (target) => `Compact at a window of ${number(Number(target))} tokens`,
  edit: ({ target }) => set(Number(target), 'autoCompactWindow'),

  async propose(planning) {
    const { evidence, installation, destinations, version } = planning;
    const aim = { kind: this.name, target: String(WINDOW), file: installation.everywhere.file, project: null };
    if (!clientHas(version, 'autoCompactWindow') || planning.isKept(aim) || wouldCompactSooner(planning))
      return { proposals: [] };
    const { transcripts } = destinations.everywhere;
    const own = new Set(transcripts.filter((one) => followsSettings(evidence, one)).map(({ id }) => id));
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
    const ever = savedBy({ window: WINDOW }, ALL_HISTORY);
    if (spent === 0 || ever.savedUsd < spent * MIN_SHARE) return { proposals: [] };
    const updated = firstVersionWith('defaultCompactWindow');
    const savedByUpdate = (options?: ReplayOptions): number =>
      clientHas(version, 'defaultCompactWindow') ? 0 : savedBy({ version: updated }, options).savedUsd;
    const updateShare = savedByUpdate(ALL_HISTORY) / ever.savedUsd;
    const byUpdate = `; updating the client to ${updated} or later would by itself give ${percent(updateShare)} of the saving`;
    const inPeriod = transcripts.some(({ shownRequests }) => shownRequests.length > 0) && {
      savedUsd: savedBy({ window: WINDOW }).savedUsd,
      windows: WINDOWS.map((window) => ({ window, compactsAt: window - COMPACTION.reserve, ...savedBy({ window }) })),
      savedUsdByUpdate: savedByUpdate(),
    };
    const action = newAction(planning, {
      ...aim,
      ...inPeriod,
      evidence: `in all history ${counted(long.length, 'conversation')} ran past ${number(THRESHOLD)} tokens; ${counted(ever.addedCompactions, 'more compaction')}${updateShare > 0 ? byUpdate : ''}`,
      loses: `A long session or subagent is summarised at about ${number(THRESHOLD)} tokens. Each compaction takes minutes, and detail from before it is gone unless it is read again.`,
      basis: 'modelled',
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
    const isCompared = before !== null && after !== null;
    if (isCompared && after < before) return { ...outcome, verdict: 'worked' };
    // A window that no conversation came near has changed nothing, whatever they cost.
    const near = (await inquiry.gather(conversations)).filter(
      ({ transcriptId, peakContext }) => later.has(transcriptId) && peakContext > THRESHOLD - COMPACTION.reserve,
    );
    if (isCompared && near.length > 0) return { ...outcome, verdict: 'hurt', harm: 'spend per request did not fall' };
    return near.some(compactsAtWindow) ? { ...outcome, verdict: 'worked' } : outcome;
  },
};
