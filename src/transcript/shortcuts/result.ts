import { isObject, parseJson } from '../../json.ts';
import { type Entry, type Origin, resultsOf, type ToolResult } from '../entry.ts';
import { anyObject, ID_AND_TIME, NAME, ROW_START } from './layout.ts';
import type { LineText } from './line-text.ts';
import { measureString } from './measure.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const MESSAGE_START = '{"role":"user","content":[{';
/** The third group is there if the result is one text. */
const RESULT_START = new RegExp(
  raw`${ROW_START}\{"role":"user","content":\[\{(?:"tool_use_id":${NAME},"type":"tool_result","content":")?`,
);
const MESSAGE_END = Buffer.from('}]},"uuid":"');
const RESULT_END = new RegExp(raw`^(?:"(?:,"is_error":false)?)?\}\]\},${ID_AND_TIME}(,"toolUseResult":(?=\{))?`);
const RESULT_END_BYTES = 160;
const SOURCE_FIELD = /,"sourceToolAssistantUUID":"[\w-]*"/;
const LAST_VALUE = new RegExp(raw`^${anyObject(5)}\}$`);

const SOURCE = Buffer.from(',"sourceToolAssistantUUID":');
// A needle that starts with a rare byte is found several times faster.
const PARENT_UUID = Buffer.from('Uuid"');

const envelopes = new EnvelopeParser();

interface Message {
  results: ToolResult[];
  /** Where its last block stops. */
  end: number;
}

function measureMessage({ bytes }: LineText, callId: string, start: number): Message | undefined {
  const text = measureString(bytes, start);
  return text && { results: [{ callId, chars: text.chars, error: null }], end: text.end };
}

function parseMessage({ bytes, head }: LineText): Message | undefined {
  const start = head.indexOf(MESSAGE_START);
  const end = bytes.indexOf(MESSAGE_END, start);
  const message = end < 0 ? undefined : parseJson(bytes.toString('utf8', start, end + '}]}'.length));
  const results = isObject(message) ? resultsOf(message) : [];
  return results.length > 0 ? { results, end } : undefined;
}

/** Where `toolUseResult`, a copy of the result, ends. */
function endOfCopy(line: LineText, start: number): number | undefined {
  const { bytes } = line;
  const source = bytes.lastIndexOf(SOURCE);
  if (source < start) return LAST_VALUE.test(line.slice(start)) ? bytes.length - 1 : undefined;
  // If the row is cut, that field is another row's.
  return bytes.includes(PARENT_UUID, start) ? undefined : source;
}

/** In another order of fields, those that say whose a row is could have been skipped with the copy. */
function isComplete({ sessionId, isSidechain, agentId }: Origin): boolean {
  return sessionId !== null && isSidechain === (agentId !== null);
}

/** Reads a call's result without decoding its text, and without its copy. */
export function skimResult(line: LineText): Entry | undefined {
  const start = RESULT_START.exec(line.head);
  if (!start) return undefined;
  const { 0: head, 1: parent, 2: before = '', 3: callId } = start;
  const message = callId === undefined ? parseMessage(line) : measureMessage(line, callId, head.length);
  const end = message && RESULT_END.exec(line.slice(message.end, message.end + RESULT_END_BYTES));
  if (!end) return undefined;
  const { 0: ids, 1: uuid, 2: day = '', 3: clock = '', 4: copy } = end;
  const rest = copy === undefined ? message.end + ids.length : endOfCopy(line, message.end + ids.length);
  const envelope = rest ? envelopes.parse(before, '', line.slice(rest).replace(SOURCE_FIELD, '')) : undefined;
  if (envelope?.type !== 'user' || !isComplete(envelope.origin)) return undefined;
  return new SkimmedEntry(line.bytes, 'user', uuid, parent, timeAt(day, clock), envelope.origin, null, message.results);
}
