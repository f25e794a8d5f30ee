import { InvalidArgumentError } from 'commander';

export interface Options {
  configDir?: string[];
  db?: string;
  out?: string;
  since?: number;
  until?: number;
  project?: string;
  json?: boolean;
  open?: boolean;
  redact?: boolean;
  demo?: boolean;
}

/** The start of a day in the machine's time zone, `daysLater` days on. It takes a date or a number of days ago. */
function startOfDay(text: string, daysLater: number): number {
  const daysAgo = /^(\d{1,4})d$/.exec(text)?.[1];
  const day = daysAgo ? new Date() : new Date(`${text}T00:00`);
  // `Date` would read 30 February as a day in March.
  if (!daysAgo && (!/^\d{4}-\d\d-\d\d$/.test(text) || day.getDate() !== Number(text.slice(8)))) {
    throw new InvalidArgumentError('Give a date such as 2026-12-01, or days ago such as 30d.');
  }
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() - Number(daysAgo ?? 0) + daysLater).getTime();
}

export const parseSince = (text: string): number => startOfDay(text, 0);
/** The day that is named is included. */
export const parseUntil = (text: string): number => startOfDay(text, 1);

export function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}
