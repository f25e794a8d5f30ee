import { QUOTE } from '../brackets.ts';
import type { Entry, Origin } from '../entry.ts';
import { anyObject, ID_AND_TIME, NAME, ROW_START } from './layout.ts';
import type { LineText } from './line-text.ts';
import { measureString } from './measure.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const IS_RESULT = '"type":"tool_result"';
/** Up to the text, which may stand alone or in a block. */
const RESULT_START = new RegExp(
  raw`${ROW_START}\{"role":"user","content":\[\{(?:"tool_use_id":${NAME},${IS_RESULT}|${IS_RESULT},"tool_use_id":${NAME}),"content":(\[\{"type":"text","text":)?"`,
);
const RESULT_END = new RegExp(raw`^"(\}\])?(?:,"is_error":false)?\}\]\},${ID_AND_TIME}(,"toolUseResult":(?=\{))?`);
const RESULT_END_BYTES = 160;
const SOURCE_FIELD = /,"sourceToolAssistantUUID":"[\w-]*"/;
const WRITE_KIND = /\},"toolResultWriteKind":"\w+"$/;
const WRITE_KIND_BYTES = 48;
const LAST_VALUE = new RegExp(raw`^${anyObject(5)}\}$`);

const SOURCE = Buffer.from(',"sourceToolAssistantUUID":');
// A needle that starts with a rare byte is found several times faster.
const PARENT_UUID = Buffer.from('Uuid"');

const envelopes = new EnvelopeParser();

/** Where `toolUseResult`, a copy of the result, ends. */
function endOfCopy(line: LineText, start: number): number | undefined {
  const { bytes } = line;
  const source = bytes.lastIndexOf(SOURCE);
  if (source < start) return LAST_VALUE.test(line.slice(start)) ? bytes.length - 1 : undefined;
  // A text just before that field is a field of its own. If the row is cut, that field is another row's.
  const hidesField = bytes[source - 1] === QUOTE && !WRITE_KIND.test(line.slice(source - WRITE_KIND_BYTES, source));
  return hidesField || bytes.includes(PARENT_UUID, start) ? undefined : source;
}

/** In another order of fields, those that say whose a row is could have been skipped with the copy. */
function isComplete({ sessionId, isSidechain, agentId }: Origin): boolean {
  return sessionId !== null && isSidechain === (agentId !== null);
}

/** Reads a call's result without decoding its text, and without its copy. */
export function skimResult(line: LineText): Entry | undefined {
  const start = RESULT_START.exec(line.head);
  if (!start) return undefined;
  const { 0: head, 1: parent, 2: before = '', 3: idFirst, 4: callId = idFirst, 5: opensBlock } = start;
  const text = measureString(line.bytes, head.length);
  const end = text && RESULT_END.exec(line.slice(text.end, text.end + RESULT_END_BYTES));
  if (!end) return undefined;
  const { 0: ids, 1: closesBlock, 2: uuid, 3: day = '', 4: clock = '', 5: copy } = end;
  if (!opensBlock !== !closesBlock) return undefined;
  const rest = copy === undefined ? text.end + ids.length : endOfCopy(line, text.end + ids.length);
  const envelope = rest ? envelopes.parse(before, '', line.slice(rest).replace(SOURCE_FIELD, '')) : undefined;
  if (envelope?.type !== 'user' || !isComplete(envelope.origin)) return undefined;
  const result = { callId, chars: text.chars, error: null };
  return new SkimmedEntry(line.bytes, 'user', uuid, parent, timeAt(day, clock), envelope.origin, null, [result]);
}
