import { memoize } from '../../collections.ts';
import { isObject, type JsonObject, parseJson } from '../../json.ts';
import { entryOf } from '../entry.ts';
import { HARMLESS_BYTES, type ParsedLine, parseLine } from '../records.ts';

const RENDERED = Buffer.from('"rendered":');
const REMEMBERED_PER_TYPE = 24;
const MAX_REMEMBERED_BYTES = 4 * HARMLESS_BYTES;

/** The bytes of a top-level field's value, and what to put in their place. */
interface Span {
  key: string;
  start: number;
  end: number;
  value: unknown;
}

/** The values of one field that were parsed before, most recently seen first. */
class Remembered {
  private readonly known: { bytes: Buffer; value: unknown }[] = [];

  recall(line: Buffer, key: string, start: number): Span | undefined {
    const index = this.known.findIndex(
      ({ bytes }) => start + bytes.length < line.length && bytes.compare(line, start, start + bytes.length) === 0,
    );
    const hit = this.known[index];
    if (!hit) return undefined;
    if (index > 0) this.known.copyWithin(1, 0, index)[0] = hit;
    return { key, start, end: start + hit.bytes.length, value: hit.value };
  }

  add(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    try {
      this.known.unshift({ bytes: Buffer.from(JSON.stringify(value)), value });
      this.known.splice(REMEMBERED_PER_TYPE);
    } catch {
      // Too deep to write out. The reader reports that if it matters.
    }
  }
}

const rememberedFor = memoize((_type: string) => ({ payloads: new Remembered(), renderings: new Remembered() }));

function parseAround(bytes: Buffer, spans: Span[]): JsonObject | undefined {
  let text = '';
  let from = 0;
  for (const { start, end } of spans) {
    text += `${bytes.toString('utf8', from, start)}0`;
    from = end;
  }
  if (text.length + bytes.length - from > HARMLESS_BYTES) return undefined;
  const row = parseJson(text + bytes.toString('utf8', from));
  // Finding each placeholder under its own key proves that the span was that field's value.
  if (!isObject(row) || spans.some(({ key }) => row[key] !== 0)) return undefined;
  for (const { key, value } of spans) (row as Record<string, unknown>)[key] = value;
  return row;
}

/** Startup records repeat byte for byte from run to run, so each is parsed once. The one under `key` is at `start`. */
export function parseStartupRow(bytes: Buffer, type: string, key: string, start: number): ParsedLine {
  if (bytes.length > MAX_REMEMBERED_BYTES) return parseLine(bytes);
  const { payloads, renderings } = rememberedFor(type);
  const payload = payloads.recall(bytes, key, start);
  const renderedAt = payload && key === 'attachment' ? bytes.indexOf(RENDERED, payload.end) : -1;
  const rendered = renderedAt < 0 ? undefined : renderings.recall(bytes, 'rendered', renderedAt + RENDERED.length);
  const row = payload && parseAround(bytes, rendered ? [payload, rendered] : [payload]);
  const line = row ? { entries: [entryOf(row)] } : parseLine(bytes);
  const fields = line.entries[0]?.fields;
  if (!payload) payloads.add(fields?.[key]);
  if (!rendered) renderings.add(fields?.rendered);
  return line;
}
