import { compactsAt, contextWindow } from '../catalog/compaction.ts';
import type { Model } from '../catalog/models.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { ReplayOptions } from '../ledger/replay.ts';
import { windowInForce } from '../setup/compaction.ts';
import type { Installation, Profile } from '../setup/inventory.ts';
import { memoize } from '../support/collections.ts';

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
  function threshold(installation: Installation, { settings }: Profile, model: Model, limit: number): number | null {
    const { window, version = clientVersionIn(evidence)(installation) } =
      difference.installation === installation ? difference : {};
    const { setBy, compactsAt: today } = windowInForce({ settings, version }, model, limit);
    // A variable, a model's own entry and a project's file all beat the key in the user's settings.
    const isOurs = !setBy || (setBy.file === installation.everywhere.file && setBy.key.length === 1);
    if (window === undefined || today === null || !isOurs) return today;
    return Math.min(today, compactsAt(model, version, window, limit));
  }

  const thresholds = memoize((installation: Installation) =>
    memoize((profile: Profile) =>
      memoize((model: Model) => memoize((limit: number) => threshold(installation, profile, model, limit))),
    ),
  );
  return (conversation) => {
    const transcript = evidence.history.byId.get(conversation.transcriptId);
    if (!transcript) return () => null;
    const byModel = thresholds(evidence.installationOf(transcript))(evidence.profileOf(transcript));
    return memoize((model: Model) => byModel(model)(contextWindow(model, conversation.peakContext)));
  };
}
