import { CONVERSATION_ROWS, OTHER_ROWS } from '../entry.ts';
import { isAbsurd, type ParsedLine, parseLine } from '../records.ts';
import { STARTUP_RECORDS } from '../startup.ts';
import { LineText } from './line-text.ts';
import { skimReply } from './reply.ts';
import { skimResult } from './result.ts';
import { parseStartupRow } from './startup-row.ts';

/*
 * Most bytes of a history need no parsing. Each shortcut recognises the client's own layout and then checks its
 * guess. Any doubt, such as a rewritten file or a record hiding behind a cut one, falls to `parseLine`.
 */

const CLOSE_BRACE = 0x7d;
/** A pattern keeps a stack as it goes, which a longer line could overflow. */
const MAX_SKIMMED_BYTES = 2 ** 20;
const NOTHING: ParsedLine = { entries: [] };

const READ_TYPES = [...CONVERSATION_ROWS, ...OTHER_ROWS, 'progress'].join('|');
const BOOKKEEPING_ROW = new RegExp(String.raw`^\{"type":"(?!(?:${READ_TYPES})")`);
/** The first row of a conversation tells that it has a beginning, so even a row of progress needs a parent to be idle. */
const PROGRESS_PAYLOAD = /(?<="type":"progress","data":)\{"type":"(?!agent_progress")\w+"/y;
const STARTUP_PAYLOAD = /(?<="(attachment|shape)":)\{"(?:type":"(\w+)|system)"/y;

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
    text.includes('\0')
  );
}

function isIdle(line: LineText, brace: number): boolean {
  const { head } = line;
  PROGRESS_PAYLOAD.lastIndex = brace;
  const startsIdle = BOOKKEEPING_ROW.test(head) || (PROGRESS_PAYLOAD.test(head) && /^\{"parentUuid":"/.test(head));
  return startsIdle && !mayHideRow(line.slice(0));
}

/** Gives the facts that `parseLine` gives, from a fraction of the work. */
export function parseLineQuickly(bytes: Buffer): ParsedLine {
  if (bytes[bytes.length - 1] !== CLOSE_BRACE) return parseLine(bytes);
  const line = new LineText(bytes);
  // A row shows what it is around the brace of its first inner object.
  const brace = line.head.indexOf('{', 1);
  // These letters open "parentUuid", and the "role" that comes first in a user's message only.
  if (line.head.endsWith('"message":', brace) && line.head[2] === 'p') {
    const skim = line.head[brace + 2] === 'r' ? skimResult : skimReply;
    const entry = bytes.length > MAX_SKIMMED_BYTES || isAbsurd(bytes) ? undefined : skim(line);
    return entry ? { entries: [entry] } : parseLine(bytes);
  }
  if (isIdle(line, brace)) return NOTHING;
  STARTUP_PAYLOAD.lastIndex = brace;
  const { 1: key = '', 2: type = key } = STARTUP_PAYLOAD.exec(line.head) ?? [];
  return STARTUP_RECORDS.has(type) ? parseStartupRow(bytes, type, key, brace) : parseLine(bytes);
}
