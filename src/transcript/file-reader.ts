import path from 'node:path';
import { digest } from '../digest.ts';
import { asName, asObject } from '../json.ts';
import { reportOpenCalls } from './calls.ts';
import { textsOf } from './content.ts';
import { type Conversation, hasReplied, newConversation } from './conversation.ts';
import { type Entry, entryOf } from './entry.ts';
import { type Facts, noFacts, type TranscriptBatch } from './facts.ts';
import { reportRequest } from './requests.ts';
import { readRow } from './rows.ts';
import { storedParts } from './stored-parts.ts';

const CONVERSATION_ROWS = new Set<unknown>(['assistant', 'user', 'attachment', 'system']);
const OTHER_ROWS = new Set<unknown>(['queue-operation', 'api-request-shape']);
const HELPER_ID = /^a(?:compact|side_question|prompt_suggestion)-/;
const REMEMBERED_INLINE_ROWS = 200;

interface SavedState {
  conversations: Conversation[];
  inlineRows: [uuid: string, agentId: string][];
}

/** A conversation, and the facts that it has given since the last batch. */
interface Reading {
  conversation: Conversation;
  facts: Facts;
}

/** Sorts the records of one file into its conversations, and collects their facts. */
export class FileReader {
  /** What the file's name says, for rows that do not say it themselves. */
  readonly namedAgent: string | null;
  private readonly namedSession: string;
  private readonly setAside: boolean;
  private readonly readings: Reading[];
  /** In client 1.0 subagents are inline and nameless: only `parentUuid` tells parallel ones apart. */
  private readonly inlineRows: Map<string, string>;

  constructor(file: string, savedState: string | null) {
    const name = path.basename(file);
    const folders = path.dirname(file).split(path.sep);
    this.namedAgent = /^agent-([^.]+)/.exec(name)?.[1] ?? null;
    this.namedSession = folders[folders.lastIndexOf('subagents') - 1] ?? name.replace(/\..*/, '');
    this.setAside = name.includes('.orphaned-');
    const state = (savedState === null ? {} : JSON.parse(savedState)) as Partial<SavedState>;
    this.readings = (state.conversations ?? []).map((conversation) => ({ conversation, facts: noFacts() }));
    this.inlineRows = new Map(state.inlineRows);
  }

  read(entry: Entry, line: number): void {
    const progress = entry.type === 'progress' ? asObject(entry.fields.data) : undefined;
    const copy = progress?.type === 'agent_progress';
    const own = copy ? entryOf(asObject(progress.message)) : entry;
    // A conversation's first row can be a hook's progress.
    const isConversationRow =
      CONVERSATION_ROWS.has(own.type) || (own.type === 'progress' && own.fields.parentUuid === null);
    if (!isConversationRow && !OTHER_ROWS.has(own.type)) return;

    const session = entry.origin.sessionId ?? this.readings[0]?.conversation.transcript.session ?? this.namedSession;
    const agentId = copy
      ? (asName(progress.agentId ?? entry.fields.parentToolUseID) ?? 'copied')
      : this.agentOf(entry, session);
    const { conversation, facts } = this.readingOf(session, agentId, copy);
    const { transcript } = conversation;
    const { time } = own;
    if (copy) transcript.spawnId ??= asName(entry.fields.parentToolUseID);
    if (own.type !== 'api-request-shape' && !own.origin.isForked) transcript.openedAt ??= time;
    if (isConversationRow) {
      conversation.fresh ??= own.parentUuid === null;
      transcript.startedAt ??= time;
      if (time !== null && time > (transcript.endedAt ?? 0)) transcript.endedAt = time;
    }
    readRow({ entry: own, conversation, facts, line, at: time ?? transcript.endedAt ?? 0 }, copy);
  }

  /** Hands over what has been learnt since the last call. */
  takeBatch(): TranscriptBatch[] {
    return this.readings.map((reading) => {
      const { conversation, facts } = reading;
      reading.facts = noFacts();
      reportRequest(conversation, facts);
      reportOpenCalls(conversation, facts);
      // Until the first reply, a later record may still replace a part.
      const parts = hasReplied(conversation) ? conversation.startup.parts.splice(0) : [];
      return { fact: { ...conversation.transcript }, parts: parts.length > 0 ? storedParts(parts) : null, facts };
    });
  }

  /** What to go on from, once the batch has been taken. */
  saveState(): string {
    const state: SavedState = {
      conversations: this.readings.map(({ conversation }) => conversation),
      inlineRows: [...this.inlineRows],
    };
    return JSON.stringify(state);
  }

  private readingOf(session: string, agentId: string | null, copy: boolean): Reading {
    for (let index = this.readings.length - 1; index >= 0; index -= 1) {
      const known = this.readings[index] as Reading;
      const { transcript } = known.conversation;
      if (transcript.agentId === agentId && transcript.session === session) return known;
    }
    const conversation = newConversation(agentId === null ? session : `${session}/${agentId}`, session, agentId);
    conversation.transcript.helper = HELPER_ID.test(agentId ?? '') ? 1 : 0;
    conversation.transcript.secondHand = copy || this.setAside ? 1 : 0;
    const reading = { conversation, facts: noFacts() };
    this.readings.push(reading);
    return reading;
  }

  private agentOf(entry: Entry, session: string): string | null {
    const { agentId, isSidechain } = entry.origin;
    if (this.namedAgent !== null) return agentId ?? this.namedAgent;
    if (!isSidechain) return isSidechain === null ? agentId : null;
    return agentId ?? this.inlineAgentOf(entry, session);
  }

  private inlineAgentOf(entry: Entry, session: string): string {
    const uuid = entry.uuid ?? 'inline';
    const parent = entry.parentUuid;
    const latest = (): string | undefined => [...this.inlineRows.values()].at(-1);
    const continued = parent === null ? undefined : (this.inlineRows.get(parent) ?? latest());
    const agentId = continued ?? uuid;
    this.inlineRows.set(uuid, agentId);
    for (const oldest of this.inlineRows.keys()) {
      if (this.inlineRows.size <= REMEMBERED_INLINE_ROWS) break;
      this.inlineRows.delete(oldest);
    }
    if (continued === undefined) {
      const prompt = digest(textsOf(asObject(entry.fields.message).content).join(''));
      const { openCalls } = this.readingOf(session, null, false).conversation;
      const call = openCalls.find(({ promptDigest, spawn }) => promptDigest === prompt && !spawn?.agentId);
      if (call?.spawn) {
        call.spawn.agentId = agentId;
        this.readingOf(session, agentId, false).conversation.transcript.spawnId = call.fact.id;
      }
    }
    return agentId;
  }
}
