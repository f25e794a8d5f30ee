import { CONVERSATION_ROWS, OTHER_ROWS, SUBAGENT_PROGRESS } from '../entry.ts';
import type { Line } from '../lines.ts';
import { isAbsurd, type ParsedLine, parseLine } from '../records.ts';
import { parseAttachmentRow } from './attachment.ts';
import { MAX_SKIMMED_BYTES } from './layout.ts';
import { skimReply } from './reply.ts';
import { skimResult } from './result.ts';
import { parseShapeRow } from './shape.ts';

/*
 * Most bytes of a history need no parsing. Each shortcut recognises the client's own layout and then checks its
 * guess. Any doubt, such as a rewritten file or a record hiding behind a cut one, falls to `parseLine`.
 */

const NOTHING: ParsedLine = { entries: [] };

/** One letter of a key is enough for a guess. */
const FIRST_LETTER = { parentUuid: 'p', role: 'r' };
const LAST_LETTER = { data: 'a', attachment: 't', message: 'e' };

const READ_TYPES = [...CONVERSATION_ROWS, ...OTHER_ROWS, 'progress'].join('|');
const BOOKKEEPING_ROW = new RegExp(String.raw`^\{"type":"(?!(?:${READ_TYPES})")`);
const PROGRESS_PAYLOAD = new RegExp(
  String.raw`(?<="type":"progress","data":)\{"type":"(?!(?:${[...SUBAGENT_PROGRESS].join('|')})")\w+"`,
  'y',
);

/**
 * Whether a row that is read may follow a cut one, or lie in a block that a crash has zeroed.
 * A search is quickest from a rare letter, such as `U` or `q`.
 */
function mayHideRow(text: string): boolean {
  const afterOwn = '{"parentU'.length;
  return (
    (text.includes('Uuid"', afterOwn) && text.includes('parentUuid"', afterOwn)) ||
    text.includes('quest-shape"') ||
    text.includes('queue-operation"') ||
    text.includes('USD"') ||
    text.includes('Setting"') ||
    text.includes('\0')
  );
}

/** The first row of a conversation tells that it has a beginning, so even a row of progress needs a parent to be idle. */
function isIdleProgress(text: string, brace: number): boolean {
  PROGRESS_PAYLOAD.lastIndex = brace;
  return PROGRESS_PAYLOAD.test(text) && /^\{"parentUuid":"/.test(text);
}

/** A row shows what it is by its first key, and around the `brace` of its first inner object. */
function takeShortcut(line: Line, brace: number): ParsedLine | undefined {
  const { text } = line;
  const isLinked = text[2] === FIRST_LETTER.parentUuid;
  const endOfKey = text[brace - 3];
  const isIdle = isLinked ? endOfKey === LAST_LETTER.data && isIdleProgress(text, brace) : BOOKKEEPING_ROW.test(text);
  if (isIdle) return mayHideRow(text) ? undefined : NOTHING;
  if (text.length > MAX_SKIMMED_BYTES || isAbsurd(line)) return undefined;
  if (!isLinked) return text.endsWith('"shape":', brace) ? parseShapeRow(line, brace) : undefined;
  if (endOfKey === LAST_LETTER.attachment) return parseAttachmentRow(line);
  if (endOfKey !== LAST_LETTER.message) return undefined;
  // "role" comes first in a user's message only.
  const entry = text[brace + 2] === FIRST_LETTER.role ? skimResult(line) : skimReply(line);
  return entry && { entries: [entry] };
}

/** Gives the facts that `parseLine` gives, from a fraction of the work. */
export function parseLineQuickly(line: Line): ParsedLine {
  const { text } = line;
  const skimmed = text[text.length - 1] === '}' ? takeShortcut(line, text.indexOf('{', 1)) : undefined;
  return skimmed ?? parseLine(line);
}
