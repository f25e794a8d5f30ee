import { compactsAt } from '../catalog/compaction.ts';
import type { Model } from '../catalog/models.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Conversation } from '../ledger/conversation.ts';
import type { ReplayOptions } from '../ledger/replay.ts';
import { windowInForce } from '../setup/compaction.ts';
import type { Installation } from '../setup/inventory.ts';
import { memoize } from '../support/collections.ts';

export const peakOf: (conversation: Conversation) => number = memoize(({ requests }: Conversation) =>
  requests.reduce((peak, { context }) => Math.max(peak, context), 0),
);

/** The version of the newest ordinary session is the client that the user has today. */
export const clientVersionIn = memoize(({ history, isOrdinary }: Evidence) =>
  memoize(({ configDir }: Installation): string | null => {
    const own = history.sessions.filter(({ configDirs }) => configDirs.includes(configDir));
    return (own.findLast(isOrdinary) ?? own.at(-1))?.version ?? null;
  }),
);

interface Difference {
  /** Written to the user's own settings of this installation. */
  window?: number;
  version?: string;
  installation?: Installation;
}

/** Where each conversation would compact under today's client and settings, or with one difference from them. */
export function compactionUnder(evidence: Evidence, difference: Difference = {}): ReplayOptions['compactsAt'] {
  const thresholdsIn = memoize((conversation: Conversation) =>
    memoize((model: Model): number | null => {
      const transcript = evidence.history.byId.get(conversation.transcriptId);
      if (!transcript) return null;
      const installation = evidence.installationOf(transcript);
      const { window, version = clientVersionIn(evidence)(installation) } =
        difference.installation === installation ? difference : {};
      const peak = peakOf(conversation);
      const today = windowInForce({ settings: evidence.profileOf(transcript).settings, version }, model, peak);
      // A variable, a model's own entry and a project's file all beat the key in the user's settings.
      const isOurs =
        !today.setBy || (today.setBy.file === installation.everywhere.file && today.setBy.key.length === 1);
      if (window === undefined || today.compactsAt === null || !isOurs) return today.compactsAt;
      return Math.min(today.compactsAt, compactsAt(model, version, window, peak));
    }),
  );
  return (conversation, { model }) => thresholdsIn(conversation)(model);
}
