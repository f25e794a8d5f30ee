import type { Model } from '../catalog/models.ts';
import type { CallGroup, RequestGroup, Slot } from '../store/activity.ts';
import type { Schema } from '../store/schema.ts';
import { groupBy, memoize } from '../support/collections.ts';
import type { Loadout } from './loadout.ts';

export type Spawn = Schema['spawns'];

/** A stored conversation, as the audits see it. */
export interface Transcript {
  id: number;
  session: string;
  agentId: string | null;
  /** `other` is a helper, a conversation with no reply, or a bare copy. Its calls and tokens still count. */
  kind: 'session' | 'run' | 'other';
  project: string | null;
  configDirs: string[];
  version: string | null;
  entrypoint: string | null;
  startedAt: number;
  endedAt: number;
  /** The model that served most of its requests. */
  model: Model;
  firstModel: Model;
  loadout: Loadout;
  /** Null unless it made a fresh first request of its own. */
  startupTokens: number | null;
  promptChars: number;
  agentType: string | null;
  namedModel: string | null;
  spawn: Spawn | null;
  /** A run that is known only from its parent's result. */
  resultOnly: boolean;
  calls: CallGroup[];
  requests: RequestGroup[];
  /** Whether the filter takes it in, and what of it. */
  shown: boolean;
  shownCalls: CallGroup[];
  shownRequests: RequestGroup[];
  shownSlots: Slot[];
}

export const isFresh = ({ startupTokens }: Transcript): boolean => startupTokens !== null;

export const byLoadout: (transcripts: readonly Transcript[]) => ReadonlyMap<Loadout, Transcript[]> = memoize(
  (transcripts) => groupBy(transcripts, ({ loadout }) => loadout),
);
