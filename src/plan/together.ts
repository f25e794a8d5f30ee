import { spendIn } from '../evidence/cost.ts';
import type { Inquiry } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { conversations } from '../gather/conversations.ts';
import type { Conversation } from '../ledger/conversation.ts';
import { replay } from '../ledger/replay.ts';
import { memoize, sum, sumKnown } from '../support/collections.ts';
import { compactionUnder } from './compaction.ts';
import { makePlan } from './plan.ts';
import { predictSaving } from './predict.ts';
import { decisionsOf, reachIndex } from './reach.ts';
import { carriedBy } from './starts.ts';

/** What the whole plan would have saved over the period, in one replay, so that a token saved twice counts once. */
export async function planSaving(
  inquiry: Inquiry,
): Promise<{ savedUsd: number | null; savedShare: number | null; basis: 'modelled' }> {
  const { history, installations } = inquiry;
  const { proposals } = await inquiry.gather(makePlan);
  const spent = sumKnown(history.shown.transcripts, spendIn);
  if (!spent || proposals.length === 0) return { savedUsd: spent && 0, savedShare: spent && 0, basis: 'modelled' };

  const startup = reachIndex(
    inquiry,
    proposals.filter(({ item }) => item),
  );
  const others = reachIndex(
    inquiry,
    proposals.filter(({ item }) => !item),
  );
  // Conversations that started alike in one project save alike, so one speaks for them.
  const tokensSaved = new Map<number, number>();
  const cutsOf = memoize((transcript: Transcript) => others(transcript).filter(({ cuts }) => cuts));
  for (const sameStart of Map.groupBy(history.shown.transcripts, ({ loadout }) => loadout).values()) {
    const likeness = (one: Transcript): string =>
      `${one.project} ${one.configDirs} ${one.firstModel.label} ${decisionsOf(cutsOf(one))}`;
    for (const alike of Map.groupBy(sameStart, likeness).values()) {
      const one = alike.at(-1) as Transcript;
      const [decisions, cutting] = [decisionsOf(startup(one)), cutsOf(one)];
      if (decisions.length + cutting.length === 0) continue;
      const { tokens } = predictSaving(carriedBy(inquiry, one), decisions, (part) =>
        cutting.some(({ cuts }) => cuts?.(part)),
      );
      for (const { id } of alike) tokensSaved.set(id, tokens);
    }
  }

  const all = Map.groupBy(await inquiry.gather(conversations), ({ transcriptId }) => {
    const transcript = history.byId.get(transcriptId);
    return transcript?.shown ? inquiry.installationOf(transcript) : undefined;
  });
  const replayed = sum(installations, (installation) => {
    const own = all.get(installation) ?? [];
    const window = proposals.find(
      ({ action, compactWindow }) => compactWindow && action.configDir === installation.configDir,
    )?.compactWindow;
    const today = replay(own, { compactsAt: window ? compactionUnder(inquiry) : undefined });
    const planned = replay(own, {
      compactsAt: window ? compactionUnder(inquiry, { window, installation }) : undefined,
      savedTokens: ({ transcriptId }) => tokensSaved.get(transcriptId) ?? 0,
      model: ({ transcriptId }: Conversation) =>
        others(history.byId.get(transcriptId) as Transcript).find(({ movesTo }) => movesTo)?.movesTo,
    });
    return today.usd - planned.usd;
  });
  // A smaller startup also puts compactions off. That rests on the model alone, and is not claimed.
  const most = proposals.some(({ compactWindow }) => compactWindow)
    ? sum(proposals, ({ action }) => action.savedUsd)
    : replayed;
  const savedUsd = Math.min(replayed, most);
  return { savedUsd, savedShare: savedUsd / spent, basis: 'modelled' };
}
