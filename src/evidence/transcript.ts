import type { Model } from '../catalog/models.ts';
import type { RequestGroup } from '../gather/billing.ts';
import type { Spawn } from '../gather/spawns.ts';
import type { LoadedPart } from '../gather/startup-parts.ts';
import { memoize } from '../support/collections.ts';
import type { PartKind } from '../transcript/facts.ts';

/** What a conversation had loaded. Conversations that started alike share one. */
export interface Loadout {
  parts: readonly LoadedPart[];
  /** Where its tool schemas are known from. Null if they are not known. */
  schemas: 'recorded' | 'table' | null;
  kinds: ReadonlySet<PartKind>;
}

/** A stored conversation, as the plan and the audits see it. */
export interface Transcript {
  id: number;
  /** For a subagent or a teammate, the session that it worked for. */
  session: string;
  agentId: string | null;
  /** `other` is a helper, a conversation with no reply, or a bare copy. Its calls and tokens still count. */
  kind: 'session' | 'run' | 'other';
  project: string | null;
  /** Its session went on in another folder, so some of its uses may be another project's. */
  roams: boolean;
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
  spawnDepth: number | null;
  reportedUsd: number | null;
  spawn: Spawn | null;
  /** A run that is known only from its parent's result. */
  resultOnly: boolean;
  requests: RequestGroup[];
  /** Whether the filter takes it in, and which of its requests. */
  shown: boolean;
  shownRequests: RequestGroup[];
}

export const isFresh = ({ startupTokens }: Transcript): boolean => startupTokens !== null;
export const isHeadless = ({ entrypoint }: Transcript): boolean => entrypoint?.startsWith('sdk') ?? false;
export const isSchema = ({ kind }: { kind: string }): boolean => kind === 'tool' || kind === 'surfaced';

export const byLoadout: (transcripts: readonly Transcript[]) => ReadonlyMap<Loadout, Transcript[]> = memoize(
  (transcripts) => Map.groupBy(transcripts, ({ loadout }) => loadout),
);
