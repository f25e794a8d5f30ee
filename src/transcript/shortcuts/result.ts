import { QUOTE } from '../brackets.ts';
import type { Entry, Origin } from '../entry.ts';
import { anyObject, compile, ID_AND_TIME, name, ROW_START } from './layout.ts';
import type { LineText } from './line-text.ts';
import { measureString } from './measure.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const IS_RESULT = '"type":"tool_result"';
/** Up to the text, which may stand alone or in a block. */
const [RESULT_START, IN_START] = compile<'parent' | 'before' | 'idFirst' | 'id' | 'opensBlock'>(
  raw`${ROW_START}\{"role":"user","content":\[\{`,
  `(?:"tool_use_id":${name('idFirst')},${IS_RESULT}|${IS_RESULT},"tool_use_id":${name('id')}),`,
  raw`"content":(?<opensBlock>\[\{"type":"text","text":)?"`,
);
const [RESULT_END, IN_END] = compile<'closesBlock' | 'uuid' | 'day' | 'clock' | 'opensCopy'>(
  raw`^"(?<closesBlock>\}\])?(?:,"is_error":false)?\}\]\},${ID_AND_TIME}(?<opensCopy>,"toolUseResult":(?=\{))?`,
);
const RESULT_END_BYTES = 160;
const SOURCE_FIELD = /,"sourceToolAssistantUUID":"[\w-]*"/;
const WRITE_KIND = /\},"toolResultWriteKind":"\w+"$/;
const WRITE_KIND_BYTES = 48;
const LAST_VALUE = new RegExp(raw`^${anyObject(5)}\}$`);

const SOURCE = Buffer.from(',"sourceToolAssistantUUID":');
// A needle that starts with a rare byte is found several times faster.
const END_OF_PARENT_KEY = Buffer.from('Uuid"');

const envelopes = new EnvelopeParser();

/** Where `toolUseResult`, a copy of the result, ends. */
function endOfCopy(line: LineText, start: number): number | undefined {
  const { bytes } = line;
  const source = bytes.lastIndexOf(SOURCE);
  if (source < start) return LAST_VALUE.test(line.slice(start)) ? bytes.length - 1 : undefined;
  // A text just before that field is a field of its own.
  const hidesField = bytes[source - 1] === QUOTE && !WRITE_KIND.test(line.slice(source - WRITE_KIND_BYTES, source));
  // If the row is cut, or a crash has zeroed its end, that field is another row's.
  return hidesField || bytes.includes(END_OF_PARENT_KEY, start) || bytes.includes(0, start) ? undefined : source;
}

/** In another order of fields, those that say whose a row is could have been skipped with the copy. */
function isComplete({ sessionId, isSidechain, agentId }: Origin): boolean {
  return sessionId !== null && isSidechain === (agentId !== null);
}

/** Reads a call's result without decoding its text, and without its copy. */
export function skimResult(line: LineText): Entry | undefined {
  const start = RESULT_START.exec(line.head);
  if (!start) return undefined;
  const text = measureString(line.bytes, start[0].length);
  const end = text && RESULT_END.exec(line.slice(text.end, text.end + RESULT_END_BYTES));
  if (!end || !start[IN_START.opensBlock] !== !end[IN_END.closesBlock]) return undefined;
  const afterTime = text.end + end[0].length;
  const rest = end[IN_END.opensCopy] ? endOfCopy(line, afterTime) : afterTime;
  if (!rest) return undefined;
  const envelope = envelopes.parse(start[IN_START.before], '', line.slice(rest).replace(SOURCE_FIELD, ''));
  if (envelope?.type !== 'user' || !isComplete(envelope.origin)) return undefined;
  const time = timeAt(end[IN_END.day], end[IN_END.clock]);
  const results = [{ callId: start[IN_START.id] ?? start[IN_START.idFirst], chars: text.chars, error: null }];
  const uuid = end[IN_END.uuid];
  return new SkimmedEntry(line.bytes, 'user', uuid, start[IN_START.parent], time, envelope.origin, null, results);
}
