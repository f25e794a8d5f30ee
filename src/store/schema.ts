import type { Generated } from 'kysely';
import type {
  AdditionFact,
  CallFact,
  DamageKind,
  EventFact,
  Fact,
  Flag,
  HookRunFact,
  PartKind,
  RequestFact,
  SpawnFact,
  TranscriptFact,
} from '../transcript/facts.ts';

/* The types of sql/tables.sql and sql/views.sql, which explain the columns. */

/** A row from format 1 lacks some of today's fields. */
export type Stored<F extends Fact, Newer extends keyof F = never> = Omit<F, 'line' | Newer> & {
  [Field in Newer]: F[Field] | null;
} & { transcriptId: number; copied: Flag; fileId: number | null; line: number | null; readerVersion: number };

export interface FileRow {
  id: Generated<number>;
  path: string;
  configDir: string;
  stamp: string | null;
  readerVersion: number;
  unfinishedBytes: number;
  offset: number;
  line: number;
  fingerprint: string;
}

export type TranscriptRow = TranscriptFact & {
  id: Generated<number>;
  project: string | null;
  startupId: number | null;
  readerVersion: number;
};

export interface ApplyRow {
  id: Generated<number>;
  appliedAt: number;
  actions: string;
  files: string;
}

type ConversationView = Omit<
  TranscriptFact,
  | 'key'
  | 'cwd'
  | 'helper'
  | 'secondHand'
  | 'openedAt'
  | 'firstRequest'
  | 'firstRequestAt'
  | 'lastRequest'
  | `team${string}`
> & {
  id: number;
  kind: 'session' | 'run' | 'other';
  project: string | null;
  ownsFacts: Flag;
  startupId: number | null;
  startedAt: number;
  endedAt: number;
  promptChars: number;
};

interface UseView {
  transcriptId: number;
  at: number;
  copied: Flag;
  kind: 'tool' | 'skill' | 'agent' | 'server' | 'command';
  name: string;
  how: 'called' | 'typed' | 'preloaded' | 'main-thread' | 'mentioned';
}

export interface Schema {
  files: FileRow;
  readerStates: { fileId: number; state: string };
  damage: { fileId: number; line: number; kind: DamageKind };
  startups: { id: Generated<number>; digest: string };
  startupParts: { startupId: number; place: number; kind: PartKind; name: string; chars: number; late: Flag };
  transcripts: TranscriptRow;
  transcriptFiles: { transcriptId: number; fileId: number };
  requests: Stored<RequestFact, 'compacted' | 'textChars' | 'thinkingChars'>;
  calls: Stored<CallFact, 'inputChars' | 'pictures' | 'searches'>;
  additions: AdditionFact & { transcriptId: number };
  spawns: Stored<SpawnFact>;
  hookRuns: Stored<HookRunFact>;
  events: Stored<EventFact>;
  ingestGaps: { startedAt: number; endedAt: number };
  applies: ApplyRow;
  kept: { kind: string; target: string; file: string; id: string };
  forgotten: { mark: string; at: number };
  properties: { name: 'aliasSalt' | 'lastIngestAt'; value: string };
  conversations: ConversationView;
  uses: UseView;
}

export const FACT_TABLES = ['requests', 'calls', 'spawns', 'hookRuns', 'events'] as const;
export type FactTable = (typeof FACT_TABLES)[number];
