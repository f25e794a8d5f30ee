import { type Conversation, hasReplied, type Row } from './conversation.ts';
import type { AdditionFact } from './facts.ts';

/** Notes text that the next request sends for the first time. What precedes a first request is its startup. */
export function addToContext(
  conversation: Conversation,
  source: AdditionFact['source'],
  name: string,
  chars: number,
): void {
  if (chars <= 0 || !hasReplied(conversation)) return;
  const known = conversation.added.find((added) => added.source === source && added.name === name);
  if (known) known.chars += chars;
  else conversation.added.push({ source, name, chars });
}

/** As `addToContext`, for what a message says or brings along. Before the first reply it is the first message. */
export function addToMessage(
  conversation: Conversation,
  source: AdditionFact['source'],
  name: string,
  chars: number,
): void {
  const { transcript } = conversation;
  if (hasReplied(conversation)) addToContext(conversation, source, name, chars);
  else transcript.promptChars = (transcript.promptChars ?? 0) + chars;
}

/** What had been added is now part of the summary. */
export function noteCompaction(conversation: Conversation): void {
  if (!hasReplied(conversation)) conversation.fresh = false;
  conversation.compacted = true;
  conversation.added = [];
}

export function reportAdditions({ conversation, facts }: Row, position: number): void {
  const { added, awaitedSkills } = conversation;
  if (awaitedSkills.length > 0) conversation.awaitedSkills = [];
  if (added.length === 0) return;
  for (const { source, name, chars } of added) facts.additions.push({ position, source, name, chars });
  conversation.added = [];
}
