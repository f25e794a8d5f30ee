import { asObject, type JsonObject } from '../../support/json.ts';
import { type Attachment, type Entry, renderedCharsOf } from '../entry.ts';
import type { Line } from '../lines.ts';
import { type ParsedLine, parseLine } from '../records.ts';
import { STARTUP_RECORDS } from '../startup.ts';
import { anyList, anyObject, compile, ID_AND_TIME, ROW_START } from './layout.ts';
import { nameToKeep, RawJson } from './raw-json.ts';
import { Remembered } from './remembered.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const [START, IN_START] = compile<'parent' | 'before' | 'type'>(
  raw`${ROW_START}"attachment":(?=\{"type":"(?<type>\w{1,60})")`,
);
const [MIDDLE, IN_MIDDLE] = compile<'uuid' | 'day' | 'clock' | 'isRendered'>(
  `^,"type":"attachment",${ID_AND_TIME}(?<isRendered>,"rendered":)?`,
);
const ROLE = /^(?:,"renderedRole":"(\w+)")?(?:,"renderedBesideToolResult":true)?/;
const PAYLOAD = new RegExp(`^${anyObject(3)}`);
const RENDERED = new RegExp(`^${anyList(1)}`);
const NOT_RENDERED = new RawJson('', []);

/** These open each conversation too, and seldom change. */
const STARTUP_REMINDERS = ['environment', 'model', 'date', 'remote_session_change'];

const memories = new Map(
  [...STARTUP_RECORDS.keys(), ...STARTUP_REMINDERS].map((type) => [
    type,
    { payloads: new Remembered(), renderings: new Remembered() },
  ]),
);
const envelopes = new EnvelopeParser('type', 'attachment', 'rendered', 'renderedRole');

/** Most attachments only move the clock. */
class LazyAttachment implements Attachment {
  constructor(
    readonly type: string,
    private readonly piece: RawJson,
    private readonly rendered: RawJson,
    private readonly role: string | undefined,
  ) {}

  get payload(): JsonObject {
    return asObject(this.piece.value);
  }

  get renderedChars(): number {
    return renderedCharsOf(this.rendered.value, this.role);
  }
}

/** The value that `text` starts with. A startup record's is recalled, and any other is matched. */
function firstValue(text: string, remembered: Remembered | undefined, pattern: RegExp): RawJson | undefined {
  if (remembered) return remembered.recall(text);
  const match = pattern.exec(text);
  return match ? new RawJson(match[0]) : undefined;
}

function skim(line: Line, start: RegExpExecArray, type: string): Entry | undefined {
  const memory = memories.get(type);
  let rest = line.text.slice(start[0].length);
  const payload = firstValue(rest, memory?.payloads, PAYLOAD);
  const middle = payload && MIDDLE.exec(rest.slice(payload.text.length));
  if (!middle) return undefined;
  rest = rest.slice(payload.text.length + middle[0].length);
  const rendered = middle[IN_MIDDLE.isRendered] ? firstValue(rest, memory?.renderings, RENDERED) : NOT_RENDERED;
  if (!rendered) return undefined;
  rest = rest.slice(rendered.text.length);
  const { 0: roleFields = '', 1: role } = ROLE.exec(rest) ?? [];
  const origin = envelopes.parse(start[IN_START.before], '', rest.slice(roleFields.length))?.origin;
  if (!origin) return undefined;
  const time = timeAt(middle[IN_MIDDLE.day], middle[IN_MIDDLE.clock]);
  const content = { type: 'attachment', attachment: new LazyAttachment(type, payload, rendered, role) };
  return new SkimmedEntry(line, middle[IN_MIDDLE.uuid], start[IN_START.parent], time, origin, content);
}

/** Reads an attachment without parsing what is not asked for, or was parsed before. */
export function parseAttachmentRow(line: Line): ParsedLine {
  const start = START.exec(line.text);
  const type = nameToKeep(start?.[IN_START.type]) ?? '';
  const entry = start && skim(line, start, type);
  if (entry) return { entries: [entry] };
  const parsed = parseLine(line);
  const memory = memories.get(type);
  memory?.payloads.add(parsed.entries[0]?.fields.attachment);
  memory?.renderings.add(parsed.entries[0]?.fields.rendered);
  return parsed;
}
