/**
 * What a transcript is reduced to: names, ids, sizes, times and classes, never content.
 * Times are epoch milliseconds. A fact may be reported again, under its id, as more is learnt.
 */

import type { Tokens } from '../catalog/tokens.ts';

/** Raise it when the reader learns new facts: files that still exist are then read again. */
export const READER_VERSION = 2;

/** What an image or a document counts as, beside text. */
export const PICTURE_CHARS = 4000;

export type Flag = 0 | 1;

export interface Fact {
  /** The same in every copy of the fact. */
  id: string;
  /** The time of the row on `line`. */
  at: number;
  line: number;
}

export type MissReason = 'tools-changed' | 'system-changed' | 'messages-changed';

export interface RequestFact extends Fact, Tokens {
  /** Orders a transcript's requests. It is their time where that rises, so it holds in a file that lost its beginning. */
  position: number;
  /** Of its first line. */
  uuid: string | null;
  model: string | null;
  /** Without a stop reason, `output` is a lower bound. */
  finished: Flag;
  fast: Flag;
  usOnly: Flag;
  /** An advisor's share or a declined attempt: priced on its own model, but no request of its own. */
  side: Flag;
  /** A compaction came since the request before. */
  compacted: Flag;
  /** What the API gave as the cause of a cache miss. */
  missReason: MissReason | null;
  /** As JSON strings, quotes included, so thinking that was withheld still shows. */
  textChars: number;
  thinkingChars: number;
  modelMs: number;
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
  /** Of the request that made it. Its result enters the context before the next one. */
  position: number | null;
  tool: string;
  /** The skill, agent type, MCP server or shell program that it was aimed at. */
  target: string | null;
  /** Its arguments as compact JSON. */
  inputChars: number;
  resultChars: number | null;
  /** Images and documents in its result. */
  pictures: number;
  /** Web searches that it was billed for. */
  searches: number;
  failure: FailureCause | null;
  /** Its place in a run of failed calls, from 1. */
  streak: number | null;
  /** Time that the conversation spent on this call and on nothing else. */
  waitMs: number;
}

/** What an `Agent` call adds to its `CallFact`, under the same id. A notification may report its end alone. */
export interface SpawnFact extends Fact {
  agentType: string | null;
  requestedModel: string | null;
  parentModel: string | null;
  resolvedModel: string | null;
  agentId: string | null;
  completedAt: number | null;
  /** The name that it gave its agent. */
  teammate: string | null;
  team: string | null;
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
  exitCode: number | null;
  durationMs: number | null;
  waitMs: number;
  injectedChars: number;
}

export type Habit = 'shell-read' | 'shell-edit' | 'sleep' | 'repeat-refused' | 'serial-reads';

/** Use that makes no tool call. A typed command is usually built in, but only the skill listings can tell for sure. */
export type UseWithoutCall =
  | 'command-typed'
  | 'skill-typed'
  | 'skill-forked'
  | 'skill-preloaded'
  | 'main-agent'
  | 'agent-mentioned'
  /** Or any other way to reach a server: its prompt, its channel, its answer to a permission prompt. */
  | 'server-reached';

export interface EventFact extends Fact {
  kind: UseWithoutCall | Habit | 'compaction' | 'thrashing' | 'limit-hit' | 'background-wait';
  name: string | null;
  durationMs: number | null;
}

/** What entered the context just before the request at `position`, besides replies and the results of known calls. */
export interface AdditionFact {
  position: number;
  source: 'prompts' | 'injected' | 'results';
  name: string;
  chars: number;
}

export type PartKind =
  | 'system'
  | 'tool'
  | 'deferred'
  /** A deferred tool whose whole schema was sent in a message. */
  | 'surfaced'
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
  /** A prompt was typed outside its first folder, as when it is resumed in another project. */
  roams: Flag;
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
  /** The first message, with the files, pictures and skills that it brought along. */
  promptChars: number | null;
  agentType: string | null;
  spawnId: string | null;
  /** From the meta file: the model that the spawn named, or `inherit` if it named none. */
  namedModel: string | null;
  spawnDepth: number | null;
  team: string | null;
  /** The name of a teammate that wrote a top-level transcript. */
  teammate: string | null;
  /** The client's own total for the session. */
  reportedUsd: number | null;
}

export type DamageKind = 'damaged' | 'too-long' | 'too-deep';

export interface Facts {
  requests: RequestFact[];
  calls: CallFact[];
  spawns: SpawnFact[];
  hookRuns: HookRunFact[];
  events: EventFact[];
  additions: AdditionFact[];
}

export function noFacts(): Facts {
  return { requests: [], calls: [], spawns: [], hookRuns: [], events: [], additions: [] };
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
  /** The time of each row that was read, if the job asked for that. */
  lines: [line: number, at: number][];
  checkpoint: Checkpoint;
}
