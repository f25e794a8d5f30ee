import path from 'node:path';
import { digest } from '../support/digest.ts';
import { asName, asObject, type JsonObject } from '../support/json.ts';
import { reportOpenCalls } from './calls.ts';
import { textsOf } from './content.ts';
import { type Conversation, hasReplied, newConversation } from './conversation.ts';
import { dateRow } from './dates.ts';
import { type Entry, entryOf, isConversationRow, OTHER_ROWS, SUBAGENT_PROGRESS } from './entry.ts';
import { type Batch, type Facts, noFacts, type TranscriptBatch } from './facts.ts';
import { reportRequest } from './requests.ts';
import { noteClient, readRow } from './rows.ts';
import { storedParts } from './stored-parts.ts';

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

function isRead(entry: Entry): boolean {
  return isConversationRow(entry) || OTHER_ROWS.has(entry.type);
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
  private readonly lines: Batch['lines'] = [];

  constructor(
    file: string,
    savedState: string | null,
    private readonly listsLines = false,
  ) {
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
    const data = entry.type === 'progress' ? asObject(entry.fields.data) : undefined;
    if (data && SUBAGENT_PROGRESS.has(data.type)) this.readCopy(entry, data, line);
    else if (isRead(entry)) {
      const session = this.sessionOf(entry);
      this.readInto(this.readingOf(session, this.agentOf(entry, session), false), entry, line, false);
    }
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

  takeLines(): Batch['lines'] {
    return this.lines.splice(0);
  }

  /** What to go on from, once the batch has been taken. Null while that would hold a word of a prompt. */
  saveState(): string | null {
    if (this.readings.some(({ conversation }) => conversation.slashWord !== null)) return null;
    const state: SavedState = {
      conversations: this.readings.map(({ conversation }) => conversation),
      inlineRows: [...this.inlineRows],
    };
    return JSON.stringify(state);
  }

  /** A row of progress that repeats a subagent's own row. */
  private readCopy(progress: Entry, { agentId, message }: JsonObject, line: number): void {
    const entry = entryOf(asObject(message));
    if (!isRead(entry)) return;
    const { parentToolUseID } = progress.fields;
    const reading = this.readingOf(this.sessionOf(progress), asName(agentId ?? parentToolUseID) ?? 'copied', true);
    reading.conversation.transcript.spawnId ??= asName(parentToolUseID);
    noteClient(reading.conversation.transcript, progress.origin);
    this.readInto(reading, entry, line, true);
  }

  private readInto({ conversation, facts }: Reading, entry: Entry, line: number, copy: boolean): void {
    if (isConversationRow(entry)) conversation.fresh ??= entry.parentUuid === null;
    const at = dateRow(conversation, entry);
    if (this.listsLines) this.lines.push([line, at]);
    readRow({ entry, conversation, facts, line, at }, copy);
  }

  private sessionOf({ origin }: Entry): string {
    return origin.sessionId ?? this.readings[0]?.conversation.transcript.session ?? this.namedSession;
  }

  private readingOf(session: string, agentId: string | null, copy: boolean): Reading {
    for (let index = this.readings.length - 1; index >= 0; index -= 1) {
      const known = this.readings[index] as Reading;
      const { transcript } = known.conversation;
      if (transcript.agentId === agentId && transcript.session === session) return known;
    }
    return this.startReading(session, agentId, copy);
  }

  private startReading(session: string, agentId: string | null, copy: boolean): Reading {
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
