import { highestVersion } from '../catalog/client.ts';
import { contextWindow } from '../catalog/compaction.ts';
import type { Model } from '../catalog/models.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { ReplayOptions } from '../ledger/replay.ts';
import { windowInForce, withWindow } from '../setup/compaction.ts';
import type { Installation, Profile } from '../setup/inventory.ts';
import type { Settings } from '../setup/settings.ts';
import { memoize } from '../support/collections.ts';

/** An editor's extension or a script may bring an older client of its own. */
const SESSIONS_THAT_TELL = 3;

/** The client that the user has today: the highest version among the newest ordinary sessions. */
export const clientVersionIn = memoize(({ history, isOrdinary }: Evidence) =>
  memoize(({ configDir }: Installation): string | null => {
    const own = history.sessions.filter(({ configDirs }) => configDirs.includes(configDir));
    const newest = (own.some(isOrdinary) ? own.filter(isOrdinary) : own).slice(-SESSIONS_THAT_TELL);
    return highestVersion(newest.map(({ version }) => version));
  }),
);

/** A run whose agent has a window of its own follows no setting. */
export function followsSettings({ profileOf }: Evidence, transcript: Transcript): boolean {
  const { agentType } = transcript;
  return agentType === null || !profileOf(transcript).agents.find(({ name }) => name === agentType)?.hasOwnWindow;
}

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
    const under = (own: Settings): number | null => windowInForce({ settings: own, version }, model, limit).compactsAt;
    const today = under(settings);
    return window === undefined || today === null
      ? today
      : Math.min(today, under(withWindow(settings, window)) ?? today);
  }

  const thresholds = memoize((installation: Installation) =>
    memoize((profile: Profile) =>
      memoize((model: Model) => memoize((limit: number) => threshold(installation, profile, model, limit))),
    ),
  );
  return (conversation) => {
    const transcript = evidence.history.byId.get(conversation.transcriptId);
    if (!transcript || !followsSettings(evidence, transcript)) return () => null;
    const byModel = thresholds(evidence.installationOf(transcript))(evidence.profileOf(transcript));
    return memoize((model: Model) => byModel(model)(contextWindow(model, conversation.peakContext)));
  };
}
