import { asObject, type JsonObject, parseJson } from '../../support/json.ts';
import { entryOf } from '../entry.ts';
import type { Line } from '../lines.ts';
import { type ParsedLine, parseLine } from '../records.ts';
import { decoded } from './raw-json.ts';
import { Remembered } from './remembered.ts';

const shapes = new Remembered();

function withKnownShape(text: string, start: number): JsonObject | undefined {
  const shape = shapes.recall(text.slice(start));
  if (!shape || start + shape.text.length !== text.length - 1) return undefined;
  const row = asObject(parseJson(decoded(`${text.slice(0, start)}0}`)));
  // Finding the placeholder under its own key proves that the piece was that field's value.
  return row.shape === 0 ? Object.assign(row, { shape: shape.value }) : undefined;
}

/** Reads a request's shape, which is the row's first inner object, at `start`, and its last field. */
export function parseShapeRow(line: Line, start: number): ParsedLine {
  const row = withKnownShape(line.text, start);
  if (row) return { entries: [entryOf(row)] };
  const parsed = parseLine(line);
  shapes.add(parsed.entries[0]?.fields.shape);
  return parsed;
}
