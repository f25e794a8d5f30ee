import { DAY_MS } from '../support/format.ts';
import type { Conversation } from './conversation.ts';
import { type Entry, isConversationRow } from './entry.ts';

const EARLIEST_TIME = Date.UTC(2024, 0, 1);
const LATEST_TIME = Date.now() + 365 * DAY_MS;

/** A clock that was badly wrong tells nothing, and would stretch the whole history. */
function plausible(time: number | null): number | null {
  return time !== null && time >= EARLIEST_TIME && time <= LATEST_TIME ? time : null;
}

/** A leap ahead is a resumed session, unless a later row goes on from where it began. */
function moveEnd(conversation: Conversation, time: number): void {
  const { transcript, leaptFrom } = conversation;
  const passed = time - (transcript.endedAt ?? time);
  const isBack = passed < -DAY_MS && leaptFrom !== null && time > leaptFrom && time < leaptFrom + DAY_MS;
  if (passed > DAY_MS) conversation.leaptFrom = transcript.endedAt;
  if (isBack) conversation.clock = time;
  if (isBack || passed >= 0) transcript.endedAt = time;
}

/** The first time stands once a second row is near it. Until then it may be the wrong one, and the next takes its place. */
function settleStart(conversation: Conversation, time: number): void {
  const { transcript } = conversation;
  const { startedAt } = transcript;
  conversation.isStartSettled = startedAt !== null && Math.abs(time - startedAt) <= DAY_MS;
  if (conversation.isStartSettled) {
    transcript.endedAt = startedAt;
    conversation.leaptFrom = null;
    return;
  }
  if (startedAt !== null && transcript.openedAt === startedAt) transcript.openedAt = time;
  if (startedAt !== null) conversation.clock = time;
  transcript.startedAt = time;
}

/** Notes a row's time in its conversation, and gives the time for its facts. */
export function dateRow(conversation: Conversation, entry: Entry): number {
  const { transcript } = conversation;
  const time = plausible(entry.time);
  if (time === null) return transcript.endedAt ?? 0;
  if (entry.type !== 'api-request-shape' && !entry.origin.isForked) transcript.openedAt ??= time;
  if (isConversationRow(entry)) {
    if (!conversation.isStartSettled) settleStart(conversation, time);
    moveEnd(conversation, time);
  }
  return time;
}
