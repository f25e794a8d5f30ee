import type { CellFormat, Location } from '../audits/audit.ts';
import { SOURCE_LABELS, type Source } from '../ledger/sources.ts';
import { date, dateTime, duration, number, percent, usd } from '../support/format.ts';

export interface Cell {
  text: string;
  /** What the column sorts by, where that is not the text. */
  order?: number;
  /** The whole of what the text shortens. */
  title?: string;
  /** The points of a sparkline. */
  points?: string;
  /** A file, with its line where one is known, that can be copied. */
  location?: Location;
}

export const NUMERIC_FORMATS: ReadonlySet<CellFormat> = new Set(['number', 'percent', 'usd', 'duration']);
const LONGEST_PATH = 44;
const ABSOLUTE_PATH = /^(?:[A-Za-z]:)?[/\\]/;

export function shortPath(path: string): Cell {
  const segments = path.length > LONGEST_PATH ? path.split(/(?=[/\\])/) : [];
  if (segments.length < 3) return { text: path };
  const lastTwo = segments.slice(-2).join('');
  return { text: `…${lastTwo.length <= LONGEST_PATH ? lastTwo : segments.at(-1)}`, title: path };
}

function sparkline(counts: number[]): Cell {
  const most = Math.max(...counts);
  if (most === 0) return { text: '' };
  return {
    text: counts.join(', '),
    points: counts.map((value, step) => `${step * 5},${Math.round(13 - (value / most) * 12)}`).join(' '),
  };
}

export function cellOf(
  row: Record<string, unknown>,
  field: string,
  format: CellFormat,
  projectName: (project: string) => string,
): Cell {
  const value = row[field];
  // Unknown is never shown as 0.
  if (value === null || value === undefined)
    return { text: '–', order: NUMERIC_FORMATS.has(format) || format === 'date' ? -1 : undefined };
  if (format === 'trend') return sparkline(value as number[]);
  const amount = Number(value);
  const text = String(value);
  switch (format) {
    case 'number':
      return { text: number(amount) };
    case 'percent':
      return { text: percent(amount), order: amount };
    case 'usd':
      return { text: usd(amount), order: Number(amount.toPrecision(5)) };
    case 'duration':
      return { text: duration(amount), order: amount };
    case 'date':
    case 'time':
      return { text: (format === 'date' ? date : dateTime)(text), order: Date.parse(text) };
    case 'path':
      if (!ABSOLUTE_PATH.test(text)) return shortPath(text);
      // A row's `line` and `gone` are those of its `file`.
      return { text, location: field === 'file' ? (row as unknown as Location) : { file: text } };
    case 'project':
      return { text: projectName(text), title: text };
    case 'owner':
      return { text: row.plugin ? String(row.plugin) : text };
    case 'source':
      return { text: SOURCE_LABELS[text as Source] };
    case 'flag':
      return { text: value ? 'yes' : 'no' };
    default:
      return { text };
  }
}
