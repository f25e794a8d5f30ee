import type { Generated } from 'kysely';
import type {
  CallFact,
  DamageKind,
  EventFact,
  Fact,
  HookRunFact,
  RequestFact,
  SpawnFact,
  TranscriptFact,
} from '../transcript/facts.ts';

/** A fact belongs to one transcript, however many files repeat it. */
export type Stored<F extends Fact> = F & { transcriptId: number };

/** The file that `line` counts in. */
interface Located {
  fileId: number;
}

export interface FileRow {
  id: Generated<number>;
  path: string;
  configDir: string;
  /** Size, time and meta file when it was last read to its end; null while it is partly read. */
  stamp: string | null;
  readerVersion: number;
  /** Bytes after `offset`: a last line that the client had not finished. */
  unfinishedBytes: number;
  offset: number;
  line: number;
  fingerprint: string;
}

export type TranscriptRow = TranscriptFact & {
  id: Generated<number>;
  project: string | null;
  startupId: number | null;
  /** `Activity` as JSON. Null from a change of its facts until it is renewed. */
  activity: string | null;
};

export interface ApplyRow {
  id: Generated<number>;
  appliedAt: number;
  /** JSON: what was applied, for the follow-up. */
  actions: string;
  /** JSON: how to take it back. It holds only the values that were replaced, never a copy of the file. */
  files: string;
}

export interface Schema {
  files: FileRow;
  /** Apart from `files`, which every run reads whole. */
  readerStates: Located & { state: string };
  damage: Located & { line: number; kind: DamageKind };
  startups: { id: Generated<number>; digest: string; parts: string };
  transcripts: TranscriptRow;
  transcriptFiles: Located & { transcriptId: number };
  requests: Stored<RequestFact> & { advisor: 0 | 1 };
  calls: Stored<CallFact> & Located;
  spawns: Stored<SpawnFact>;
  hookRuns: Stored<HookRunFact>;
  events: Stored<EventFact> & Located;
  /** Every transcript that holds a copied fact, so that its owner does not depend on the order of reading. */
  sightings: { factId: string; transcriptId: number };
  applies: ApplyRow;
  kept: { kind: string; target: string; file: string; id: string };
  forgotten: { mark: string; at: number };
  properties: { name: 'aliasSalt' | 'lastIngestAt'; value: string };
}

export const FACT_TABLES = ['requests', 'calls', 'spawns', 'hookRuns', 'events'] as const;
export type FactTable = (typeof FACT_TABLES)[number];
