/**
 * What a transcript is reduced to: names, ids, sizes, times and classes, never content.
 * Times are epoch milliseconds. A fact may be reported again, under its id, as more is learnt.
 */

/** Raise it when the reader learns new facts: files that still exist are then read again. */
export const READER_VERSION = 1;

export type Flag = 0 | 1;

export interface Fact {
  /** The same in every copy of the fact. */
  id: string;
  at: number;
}

export interface RequestFact extends Fact {
  model: string | null;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWrite1h: number;
  /** Without a stop reason, `output` is a lower bound. */
  finished: Flag;
  fast: Flag;
  usOnly: Flag;
  /** An advisor's share of a request: priced, but no request of its own. */
  advisor: Flag;
  modelMs: number;
  /** Since the transcript's previous request. */
  idleMs: number;
}

export function promptTokens({
  input,
  cacheRead,
  cacheWrite,
}: Pick<RequestFact, 'input' | 'cacheRead' | 'cacheWrite'>): number {
  return input + cacheRead + cacheWrite;
}

export type FailureCause =
  | 'bad-arguments'
  | 'unknown-tool'
  | 'unknown-target'
  | 'edit-no-match'
  | 'edit-ambiguous'
  | 'not-read-first'
  | 'missing-file'
  | 'is-directory'
  | 'timeout'
  | 'exit-code'
  | 'denied-by-rule'
  | 'blocked-by-hook'
  | 'rejected-by-user'
  | 'other';

export interface CallFact extends Fact {
  line: number;
  tool: string;
  /** The skill, agent type, MCP server or shell program that it was aimed at. */
  target: string | null;
  resultChars: number | null;
  failure: FailureCause | null;
  /** Its place in a run of failed calls, from 1. */
  streak: number | null;
  /** Time that the conversation spent on this call and on nothing else. */
  waitMs: number;
}

/** What an `Agent` call adds to its `CallFact`, under the same id. */
export interface SpawnFact extends Fact {
  agentType: string | null;
  requestedModel: string | null;
  parentModel: string | null;
  resolvedModel: string | null;
  agentId: string | null;
  completedAt: number | null;
}

/** In order of precedence, for a run that is recorded twice. */
export const HOOK_OUTCOMES = ['ok', 'blocked', 'cancelled', 'failed', 'timeout'] as const;
export type HookOutcome = (typeof HOOK_OUTCOMES)[number];

export interface HookRunFact extends Fact {
  /** Shared by the hooks that one event started in parallel. */
  batch: string;
  event: string;
  /** The tool or source that set it off. */
  subject: string | null;
  commandDigest: string | null;
  program: string | null;
  /** An index into `HOOK_OUTCOMES`. */
  outcome: number;
  durationMs: number | null;
  waitMs: number;
  injectedChars: number;
}

export type Habit = 'shell-read' | 'shell-edit' | 'sleep' | 'repeat-refused' | 'serial-reads';

export interface EventFact extends Fact {
  line: number;
  /** A typed command is usually built in, but only the skill listings can tell for sure. */
  kind: 'command-typed' | 'skill-typed' | 'skill-preloaded' | 'compaction' | 'background-wait' | Habit;
  name: string | null;
  durationMs: number | null;
}

export type PartKind =
  | 'system'
  | 'tool'
  | 'deferred'
  | 'skill'
  | 'agent'
  | 'instructions'
  | 'memory'
  | 'mcp-instructions'
  | 'hook'
  | 'reminder';

/** One thing that a conversation had loaded. A late part arrived after its first request. */
export type Part = readonly [kind: PartKind, name: string, chars: number, late: Flag];

export interface TranscriptFact {
  key: string;
  session: string;
  agentId: string | null;
  /** Warm-up, compaction and side-question helpers are billed, but are neither sessions nor runs. */
  helper: Flag;
  /** Seen only in a file that the client set aside, or only through copies in its parent. */
  secondHand: Flag;
  cwd: string | null;
  version: string | null;
  entrypoint: string | null;
  /** When the file was begun. A fork's copied rows are older than that. */
  openedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  /** Of the first reply; null until there is one. */
  model: string | null;
  firstRequest: string | null;
  firstRequestAt: number | null;
  lastRequest: string | null;
  /** Null unless the first request was that of a fresh conversation. */
  startupTokens: number | null;
  promptChars: number | null;
  agentType: string | null;
  spawnId: string | null;
  /** From the meta file: the model that the spawn named, or `inherit` if it named none. */
  namedModel: string | null;
}

export type DamageKind = 'damaged' | 'too-long' | 'too-deep';

export interface Facts {
  requests: RequestFact[];
  calls: CallFact[];
  spawns: SpawnFact[];
  hookRuns: HookRunFact[];
  events: EventFact[];
}

export function noFacts(): Facts {
  return { requests: [], calls: [], spawns: [], hookRuns: [], events: [] };
}

/** Where reading a file goes on next time. */
export interface Checkpoint {
  offset: number;
  line: number;
  /** Of the bytes before `offset`: a rewritten file no longer matches, and is read from its start. */
  fingerprint: string;
  /** Null for a file that is read from its start. */
  state: string | null;
}

/** A list of parts as JSON, which makes identical startups cheap to pass and to compare. */
export interface StoredParts {
  parts: string;
  digest: string;
}

/** What a stretch of a file says about one of its conversations. */
export interface TranscriptBatch {
  fact: TranscriptFact;
  parts: StoredParts | null;
  facts: Facts;
}

export interface Batch {
  path: string;
  fromStart: boolean;
  finished: boolean;
  transcripts: TranscriptBatch[];
  damage: { line: number; kind: DamageKind }[];
  checkpoint: Checkpoint;
}
