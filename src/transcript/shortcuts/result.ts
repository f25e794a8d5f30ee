import { asName } from '../../support/json.ts';
import type { Entry, Origin } from '../entry.ts';
import type { Line } from '../lines.ts';
import { anyObject, compile, ID_AND_TIME, name, ROW_START } from './layout.ts';
import { measureString } from './measure.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const IS_RESULT = '"type":"tool_result"';
/** Up to the text, which may stand alone or in a block. */
const [RESULT_START, IN_START] = compile<'parent' | 'before' | 'idFirst' | 'id' | 'opensBlock'>(
  raw`${ROW_START}"message":\{"role":"user","content":\[\{`,
  `(?:"tool_use_id":${name('idFirst')},${IS_RESULT}|${IS_RESULT},"tool_use_id":${name('id')}),`,
  raw`"content":(?<opensBlock>\[\{"type":"text","text":)?"`,
);
const [RESULT_END, IN_END] = compile<'closesBlock' | 'uuid' | 'day' | 'clock' | 'opensCopy'>(
  raw`^"(?<closesBlock>\}\])?(?:,"is_error":false)?\}\]\},${ID_AND_TIME}(?<opensCopy>,"toolUseResult":(?=[{[]))?`,
);
const SOURCE = ',"sourceToolAssistantUUID":';
const SOURCE_FIELD = new RegExp(raw`^${SOURCE}"[\w-]*"`);
/** What follows the copy is no longer than this. */
const TAIL_BYTES = 1024;
/** The fields of an origin that a row may lack, so that `isComplete` cannot miss them. */
const OPTIONAL_FIELD = /"(?:entrypoint|forkedFrom|teamName|agentName|attributionMcpServer)":/;
const LAST_VALUE = new RegExp(raw`^${anyObject(5)}\}$`);

const envelopes = new EnvelopeParser();

/** What follows `toolUseResult`, a copy of the result, which `text` starts with. */
function afterCopy(text: string): string | undefined {
  const source = text.indexOf(SOURCE, text.length - TAIL_BYTES);
  if (source < 0) return LAST_VALUE.test(text) ? '}' : undefined;
  // A few fields may stand between the copy and that one.
  const hidesField = OPTIONAL_FIELD.test(text.slice(Math.max(0, source - TAIL_BYTES), source));
  // After a cut, the next row's `parentUuid` comes before that field; after a crash, a zeroed block does.
  const mayBeAnotherRows = text.includes('Uuid"') || text.includes('\0');
  return hidesField || mayBeAnotherRows ? undefined : text.slice(source);
}

/** In another order of fields, those that say whose a row is could have been skipped with the copy. */
function isComplete({ sessionId, isSidechain, agentId, cwd, version }: Origin): boolean {
  return sessionId !== null && cwd !== null && version !== null && isSidechain === (agentId !== null);
}

/** Reads a call's result without decoding its text, and without its copy. */
export function skimResult(line: Line): Entry | undefined {
  const start = RESULT_START.exec(line.text);
  if (!start) return undefined;
  const content = measureString(line.bytes, start[0].length);
  const end = content && RESULT_END.exec(line.text.slice(content.end));
  if (!end || !start[IN_START.opensBlock] !== !end[IN_END.closesBlock]) return undefined;
  const afterTime = line.text.slice(content.end + end[0].length);
  const rest = end[IN_END.opensCopy] ? afterCopy(afterTime) : afterTime;
  if (!rest) return undefined;
  const envelope = envelopes.parse(start[IN_START.before], '', rest.replace(SOURCE_FIELD, ''));
  if (envelope?.type !== 'user' || !isComplete(envelope.origin)) return undefined;
  const time = timeAt(end[IN_END.day], end[IN_END.clock]);
  const callId = asName(start[IN_START.id] ?? start[IN_START.idFirst]);
  const results = [
    {
      callId,
      chars: content.chars,
      pictures: 0,
      references: 0,
      error: null,
    },
  ];
  const { origin } = envelope;
  return new SkimmedEntry(line, end[IN_END.uuid], start[IN_START.parent], time, origin, { type: 'user', results });
}
