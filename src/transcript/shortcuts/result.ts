import { isUtf8 } from 'node:buffer';
import { asName } from '../../json.ts';
import type { Entry } from '../entry.ts';
import { EnvelopeParser, ID, ID_AND_TIME, ROW_START, timeAt } from './layout.ts';

const { raw } = String;

const RESULT_START = new RegExp(
  raw`${ROW_START}\{"role":"user","content":\[\{"tool_use_id":${ID},"type":"tool_result","content":"`,
);
const RESULT_END = new RegExp(raw`^"(?:,"is_error":false)?\}\]\},${ID_AND_TIME}(,"toolUseResult":\{)?`);
const SOURCE = /,"sourceToolAssistantUUID":"[\w-]*"/;
const AFTER_RESULT_COPY = Buffer.from(',"sourceToolAssistantUUID":');
const ANY_ID = Buffer.from('Id":"');
const PARENT_UUID = Buffer.from('Uuid"');

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
/** How many UTF-16 units each byte of UTF-8 adds. */
const UNITS = new Uint8Array(256).fill(1).fill(0, 0x80, 0xc0).fill(2, 0xf0);

function measureString(bytes: Buffer, start: number): { chars: number; end: number } {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastWord = bytes.length - 4;
  let surplus = 0;
  let end = start;
  while (end <= lastWord) {
    const word = words.getInt32(end, true);
    const special = (word | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & 0x80808080;
    if (special === 0) {
      end += 4;
      continue;
    }
    end += (31 - Math.clz32(special & ~(special - 1))) >> 3;
    const byte = bytes[end] as number;
    if (byte === QUOTE) break;
    const size = byte !== BACKSLASH ? 1 : bytes[end + 1] === LETTER_U ? 6 : 2;
    surplus += size - (UNITS[byte] as number);
    end += size;
  }
  return { chars: end - start - surplus, end };
}

const envelopes = new EnvelopeParser();

export function skimResult(bytes: Buffer, head: string): Entry | undefined {
  const start = RESULT_START.exec(head);
  if (!start) return undefined;
  const { chars, end } = measureString(bytes, start[0].length);
  const ids = RESULT_END.exec(bytes.toString('latin1', end, end + 160));
  if (!ids || !isUtf8(bytes)) return undefined;
  let rest = end + ids[0].length;
  if (ids[4]) {
    const source = bytes.lastIndexOf(AFTER_RESULT_COPY);
    const copy = bytes.subarray(rest, source > rest ? source : -1);
    if (copy.includes(ANY_ID) || copy.includes(PARENT_UUID)) return undefined;
    rest += copy.length;
  }
  const envelope = envelopes.parse(start[2] ?? '', '', bytes.toString('latin1', rest).replace(SOURCE, ''));
  if (envelope?.fields.type !== 'user') return undefined;
  const result = { callId: start[3], chars, error: null };
  return {
    type: 'user',
    uuid: asName(ids[1]),
    parentUuid: asName(start[1]),
    time: timeAt(ids[2] ?? '', ids[3] ?? ''),
    origin: envelope.origin,
    reply: null,
    results: [result],
    fields: envelope.fields,
  };
}
