import { asArray, asObject, isObject, type JsonObject, parseJson } from '../json.ts';
import { entryOf } from './entry.ts';
import { HARMLESS_BYTES, isAbsurd, type ParsedLine, parseLine } from './records.ts';
import { skimReply } from './shortcuts/reply.ts';
import { skimResult } from './shortcuts/result.ts';
import { STARTUP_RECORDS } from './startup.ts';

/*
 * Most bytes of a history need no parsing. Each shortcut recognises the client's own layout and then checks its
 * guess. Any doubt, such as a rewritten file or a record hiding behind a cut one, falls to `parseLine`.
 */

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const LETTER_T = 0x74;
const NOTHING: ParsedLine = { entries: [] };

/** A row shows what it is at its start, if it is bookkeeping, or else around the brace of its first inner object. */
const AROUND_BRACE = { before: 26, after: 64 };
const BOOKKEEPING_ROW =
  /^\{"type":"(?!(?:assistant|user|attachment|system|progress|queue-operation|api-request-shape)")/;
const HAS_PARENT = '{"parentUuid":"';
const RESULT_PAYLOAD = /(?<="message":)\{"role":"user","content":\[\{"(?:tool_use_id|type":"tool_result)"/y;
const PROGRESS_PAYLOAD = /(?<="type":"progress","data":)\{"type":"(?!agent_progress")\w+"/y;
const STARTUP_PAYLOAD = /(?<="(attachment|shape)":)\{"(?:type":"(\w+)|system)"/y;

// A needle that starts with a rare byte is found several times faster.
const PARENT_UUID = Buffer.from('Uuid"');
const REQUEST_SHAPE = Buffer.from('-shape"');
const QUEUE_OPERATION = Buffer.from('queue-operation"');
const ANY_ID = Buffer.from('Id":"');
const RENDERED = Buffer.from('"rendered":');
const RESULT_COPY = Buffer.from('UseResult":{');
const AFTER_RESULT_COPY = Buffer.from(',"sourceToolAssistantUUID":');

/** Whether a record that we read may start after `from`. */
function mayHideRecord(bytes: Buffer, from: number): boolean {
  return /parentUuid"|request-shape"|queue-operation"/.test(bytes.toString('latin1', from));
}

/** The bytes of a top-level field's value, and what to put in their place. */
interface Span {
  key: string;
  start: number;
  end: number;
  value: unknown;
}

function parseAround(bytes: Buffer, spans: Span[]): JsonObject | undefined {
  let text = '';
  let from = 0;
  for (const { start, end } of spans) {
    text += `${bytes.toString('utf8', from, start)}0`;
    from = end;
  }
  const row = parseJson(text + bytes.toString('utf8', from));
  // Finding each placeholder under its own key proves that the span was that field's value.
  if (!isObject(row) || spans.some(({ key }) => row[key] !== 0)) return undefined;
  for (const { key, value } of spans) (row as Record<string, unknown>)[key] = value;
  return row;
}

const REMEMBERED_PER_TYPE = 24;
const MAX_REMEMBERED_BYTES = 4 * HARMLESS_BYTES;
/** Payloads that were parsed before, most recently seen first. */
const remembered = new Map<string, { bytes: Buffer; value: unknown }[]>();

function recall(line: Buffer, type: string, key: string, start: number): Span | undefined {
  const known = remembered.get(type + key) ?? [];
  const index = known.findIndex(
    ({ bytes }) => start + bytes.length < line.length && bytes.compare(line, start, start + bytes.length) === 0,
  );
  const [hit] = index < 0 ? [] : known.splice(index, 1);
  if (!hit) return undefined;
  known.unshift(hit);
  return { key, start, end: start + hit.bytes.length, value: hit.value };
}

function remember(type: string, key: string, value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  const others = remembered.get(type + key)?.slice(0, REMEMBERED_PER_TYPE - 1) ?? [];
  try {
    remembered.set(type + key, [{ bytes: Buffer.from(JSON.stringify(value)), value }, ...others]);
  } catch {
    // Too deep to write out. The reader reports that if it matters.
  }
}

/** Startup records repeat byte for byte from run to run, so each is parsed once. */
function parseStartupRow(bytes: Buffer, type: string, key: string, start: number): ParsedLine {
  const payload = recall(bytes, type, key, start);
  const renderedAt = payload && key === 'attachment' ? bytes.indexOf(RENDERED, payload.end) : -1;
  const rendered = renderedAt < 0 ? undefined : recall(bytes, type, 'rendered', renderedAt + RENDERED.length);
  const spans = [payload, rendered].filter((span) => span !== undefined);
  const unparsed = spans.reduce((length, span) => length - (span.end - span.start), bytes.length);
  const row = payload && unparsed <= HARMLESS_BYTES ? parseAround(bytes, spans) : undefined;
  const line = row ? { entries: [entryOf(row)] } : parseLine(bytes);
  if (!payload) remember(type, key, line.entries[0]?.fields[key]);
  if (!rendered) remember(type, 'rendered', line.entries[0]?.fields.rendered);
  return line;
}

function matchAtBrace(pattern: RegExp, around: string): RegExpExecArray | null {
  pattern.lastIndex = AROUND_BRACE.before;
  return pattern.exec(around);
}

/** Gives the facts that `parseLine` gives, from a fraction of the work. */
export function parseLineQuickly(bytes: Buffer): ParsedLine {
  if (bytes[0] !== OPEN_BRACE || bytes[bytes.length - 1] !== CLOSE_BRACE) return parseLine(bytes);
  const skipFrom = (start: number): ParsedLine => (mayHideRecord(bytes, start) ? parseLine(bytes) : NOTHING);
  if (bytes[2] === LETTER_T && BOOKKEEPING_ROW.test(bytes.toString('latin1', 0, AROUND_BRACE.after)))
    return skipFrom(1);

  const brace = bytes.indexOf(OPEN_BRACE, 1);
  if (bytes[brace - 3] === 0x65 && bytes[brace - 4] === 0x67 && !isAbsurd(bytes)) {
    const row = bytes[brace + 2] === 0x72 ? skimResult(bytes, bytes.toString('latin1', 0, brace + 140)) : skimReply(bytes);
    return row ? { entries: [row] } : parseLine(bytes);
  }
  const around =
    brace > AROUND_BRACE.before
      ? bytes.toString('latin1', brace - AROUND_BRACE.before, brace + AROUND_BRACE.after)
      : '';
  // The first row of a conversation tells that it has a beginning, even if it is only progress.
  if (matchAtBrace(PROGRESS_PAYLOAD, around) && bytes.toString('latin1', 0, HAS_PARENT.length) === HAS_PARENT)
    return skipFrom(brace);
  const [, key = '', type = key] = matchAtBrace(STARTUP_PAYLOAD, around) ?? [];
  return STARTUP_RECORDS.has(type) && bytes.length <= MAX_REMEMBERED_BYTES
    ? parseStartupRow(bytes, type, key, brace)
    : parseLine(bytes);
}
