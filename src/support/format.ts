/** How figures are written, in the report and in the terminal alike. Dates are in the machine's time zone. */

export const DAY_MS = 86_400_000;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

export function number(value: number): string {
  const digits = String(Math.round(value));
  return digits.length < 4 ? digits : digits.replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** Three significant digits, for estimates and headlines. */
export function about(value: number): string {
  const rounded = Number(value.toPrecision(3));
  if (rounded >= 1e9) return `${rounded / 1e9} billion`;
  return rounded >= 1e6 ? `${rounded / 1e6} million` : number(rounded);
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

export function percent(share: number): string {
  // Beyond the upper bound lies only rounding error.
  if (share >= 0.995 && share < 0.999999) return '>99%';
  return share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;
}

export function usd(value: number): string {
  if (value >= 100) return `$${number(value)}`;
  return value > 0 && value < 0.005 ? '<$0.01' : `$${value.toFixed(2)}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function iso(time: number): string;
export function iso(time: number | null | undefined): string | null;
export function iso(time: number | null | undefined): string | null {
  return time ? new Date(time).toISOString() : null;
}

let lastDay = { start: 0, end: 0 };

/** Times mostly come in order, and working a local midnight out is slow, so the last day is remembered. */
export function startOfDay(time: number): number {
  if (time < lastDay.start || time >= lastDay.end)
    lastDay = { start: new Date(time).setHours(0, 0, 0, 0), end: new Date(time).setHours(24, 0, 0, 0) };
  return lastDay.start;
}

export function day(time: number | string): string {
  const date = new Date(time);
  return `${date.getDate()} ${MONTHS[date.getMonth()]}`;
}

export function date(time: number | string): string {
  return `${day(time)} ${new Date(time).getFullYear()}`;
}

export function dateTime(time: number | string): string {
  const moment = new Date(time);
  const twoDigits = (value: number): string => String(value).padStart(2, '0');
  return `${date(time)}, ${twoDigits(moment.getHours())}:${twoDigits(moment.getMinutes())}`;
}

/** The year is given once a span is long enough to be ambiguous. */
export function span(from: number | string, to: number | string): string {
  const write = new Date(to).getTime() - new Date(from).getTime() > 300 * DAY_MS ? date : day;
  return write(from) === write(to) ? write(from) : `${write(from)} to ${write(to)}`;
}

export function list(names: readonly string[], most = 4): string {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A private name within our own words. `--redact` finds it by its marks. */
export function quoted(name: string): string {
  return `“${name.replaceAll('”', '"')}”`;
}

/** The end of a path, where its last segment alone would not tell which file is meant. */
export function lastSegments(path: string, count: number): string {
  return path.split(/[/\\]/).slice(-count).join('/');
}

/** The last segment of a path from any system. */
export function baseName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** Spells out control and direction characters, which could otherwise rewrite a terminal or reorder a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** One word of a command that a user may paste into a POSIX shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
