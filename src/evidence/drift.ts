import { clientHas } from '../catalog/client.ts';
import { isFresh, type Transcript } from './transcript.ts';

export type Drift = 'no-schemas' | 'no-startup-records';

const RECENT_SESSIONS = 3;

/** Whether the newest sessions lack startup records that their client is known to write. */
export function driftIn(sessions: readonly Transcript[]): Drift | null {
  const fresh = sessions.filter(isFresh);
  const version = fresh.at(-1)?.version ?? null;
  const samples = [fresh.slice(-RECENT_SESSIONS), fresh.filter((session) => session.version === version)];
  const lacks = (has: (session: Transcript) => boolean): boolean => samples.some((sample) => !sample.some(has));
  const hasListing = ({ loadout }: Transcript): boolean =>
    loadout.schemas === 'recorded' || (['deferred', 'skill', 'agent'] as const).some((kind) => loadout.kinds.has(kind));
  if (clientHas(version, 'skillListingRecorded') && lacks(hasListing)) return 'no-startup-records';
  return clientHas(version, 'schemasRecorded') && lacks(({ loadout }) => loadout.schemas === 'recorded')
    ? 'no-schemas'
    : null;
}
