import { isObject } from '../../json.ts';
import { entryOf } from '../entry.ts';
import type { Line } from '../lines.ts';
import { type ParsedLine, parseLine } from '../records.ts';
import { parsePiece } from './pieces.ts';
import { Remembered } from './remembered.ts';

const shapes = new Remembered();

/** Reads a request's shape, which is the row's first inner object, at `start`, and its last field. */
export function parseShapeRow(line: Line, start: number): ParsedLine {
  const { text } = line;
  const shape = shapes.recall(text, start);
  const row = shape && start + shape.text.length === text.length - 1 && parsePiece(`${text.slice(0, start)}0}`);
  // Finding the placeholder under its own key proves that the piece was that field's value.
  if (isObject(row) && row.shape === 0) return { entries: [entryOf(Object.assign(row, { shape: shape?.value }))] };
  const parsed = parseLine(line);
  shapes.add(parsed.entries[0]?.fields.shape);
  return parsed;
}
