import type { Entry, ToolUse } from './entry.ts';
import type {
  AdditionFact,
  CallFact,
  EventFact,
  Fact,
  Facts,
  RequestFact,
  SpawnFact,
  TranscriptFact,
} from './facts.ts';
import type { StrayResult } from './results.ts';
import type { Startup } from './startup.ts';

const MAX_REMEMBERED = 256;

export interface OpenCall {
  fact: CallFact;
  spawn?: SpawnFact;
  /** Beyond this the wait was for the user, at a permission prompt. */
  longestMs?: number;
  /** Held only until a checkpoint, which keeps its digest. */
  use?: ToolUse;
  inputDigest?: string;
  /** Inline subagents (client 1.0) are tied to their call by the prompt alone. */
  promptDigest?: string;
}

export interface OpenRequest {
  fact: RequestFact;
  messageId: string | null;
  /** Whether the fact has to go into the next batch. */
  unreported: boolean;
  /** A user row has come since its last line. */
  answered: boolean;
  calls: number;
  /** Its call, while that is one plain `Read`. */
  loneRead: Fact | null;
}

/** One conversation while it is being read. It is plain data, since a checkpoint stores it. */
export interface Conversation {
  transcript: TranscriptFact;
  startup: Startup;
  /** Whether it has a beginning of its own, rather than a summary or rows that the file lacks. Null until a row tells. */
  fresh: boolean | null;
  /** The time up to which everything has been accounted for. */
  clock: number | null;
  /** Whether two rows agree on when it began. */
  isStartSettled: boolean;
  /** Where the rows' times stood before they last leapt ahead. */
  leaptFrom: number | null;
  request: OpenRequest | null;
  openCalls: OpenCall[];
  strayResults: StrayResult[];
  /** What has entered the context since the last request. */
  added: Omit<AdditionFact, 'position'>[];
  compacted: boolean;
  /** Skills whose text is still to come, each with the call that asked for it, unless it was typed. */
  awaitedSkills: { name: string; callId: string | null }[];
  /** The latest subagents that were left running in the background. */
  launched: { agentId: string; spawnId: string }[];
  /** The MCP tools that it has called, and the servers that it has reached otherwise, as they are named on the wire. */
  reached: string[];
  /** The agent that the main thread runs as, until there is a time to give its use. */
  mainAgent: string | null;
  /** The first word of a prompt that starts with a slash, until a row tells whether it was a skill. It is never stored. */
  slashWord: string | null;
  failureStreak: number;
  loneReads: number;
  /** The digest of the last call that was refused, until the user speaks again. */
  refused: string | null;
}

/** A record, with where it stands and where its facts go. */
export interface Row {
  entry: Entry;
  conversation: Conversation;
  facts: Facts;
  line: number;
  at: number;
}

export function newConversation(key: string, session: string, agentId: string | null): Conversation {
  return {
    transcript: {
      key,
      session,
      agentId,
      helper: 0,
      secondHand: 0,
      roams: 0,
      cwd: null,
      version: null,
      entrypoint: null,
      openedAt: null,
      startedAt: null,
      endedAt: null,
      model: null,
      firstRequest: null,
      firstRequestAt: null,
      lastRequest: null,
      startupTokens: null,
      promptChars: null,
      agentType: null,
      spawnId: null,
      namedModel: null,
      spawnDepth: null,
      team: null,
      teammate: null,
      reportedUsd: null,
    },
    startup: { parts: [], hasSchemas: false },
    fresh: null,
    clock: null,
    isStartSettled: false,
    leaptFrom: null,
    request: null,
    openCalls: [],
    strayResults: [],
    added: [],
    compacted: false,
    awaitedSkills: [],
    launched: [],
    reached: [],
    mainAgent: null,
    slashWord: null,
    failureStreak: 0,
    loneReads: 0,
    refused: null,
  };
}

export function hasReplied({ transcript }: Conversation): boolean {
  return transcript.firstRequest !== null;
}

/**
 * Moves the clock to the row's time and returns the time that passed, at most `longestMs`.
 * Each moment is handed out once, so work that overlaps is never counted twice.
 */
export function takeTime({ conversation, at }: Pick<Row, 'conversation' | 'at'>, longestMs: number): number {
  const passed = conversation.clock === null ? 0 : at - conversation.clock;
  if (at > 0 && passed >= 0) conversation.clock = at;
  return Math.max(0, Math.min(passed, longestMs));
}

/** Adds to a list that a checkpoint holds, and so must not grow without end. Returns what had to go. */
export function remember<Item>(list: Item[], item: Item): Item | undefined {
  return list.push(item) > MAX_REMEMBERED ? list.shift() : undefined;
}

/** An id that copies of the row share. */
export function rowId({ entry, conversation, at, line }: Row): string {
  return entry.uuid ?? `${conversation.transcript.key}@${at || line}`;
}

export function addEvent(row: Row, id: string, kind: EventFact['kind'], details: Partial<EventFact> = {}): void {
  const { at, line } = row;
  row.facts.events.push({
    id: `${kind} ${id}`,
    at,
    line,
    kind,
    name: null,
    durationMs: null,
    ...details,
  });
}
