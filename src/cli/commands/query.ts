import { ALL_AUDITS, TABLES } from '../../audits/result.ts';
import { compareText, unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { UsageError, UserError } from '../../support/errors.ts';
import { auditData } from '../audit-data.ts';
import { detailFieldsOf } from '../detail-fields.ts';
import type { Options } from '../options.ts';
import { printJson } from '../terminal.ts';

interface QueryOptions extends Options {
  select?: string;
  sort?: string;
  limit: number;
  cursor?: string;
  detailed?: boolean;
}

function readCursor(cursor: string, table: string): { offset: number; rowsDigest: string } {
  const [, name, offset, rowsDigest] = /^(\w+) (\d+) (\w+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (name !== table || !rowsDigest)
    throw new UsageError(
      `That is not a cursor of ${table}. Pass the nextCursor of the page before, or leave --cursor out.`,
    );
  return { offset: Number(offset), rowsDigest };
}

type Row = Record<string, unknown>;

/** Largest first, and unknown last. Text runs backwards, which puts the newest time first; a list goes by its length. */
function compareValues(a: unknown, b: unknown): number {
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  if (typeof a === 'string' || typeof b === 'string') return compareText(String(b), String(a));
  const size = (value: unknown): number => (Array.isArray(value) ? value.length : Number(value) || 0);
  return size(b) - size(a);
}

export async function queryCommand(name: string | undefined, options: QueryOptions): Promise<void> {
  const table = TABLES.get(name ?? '');
  if (name === undefined || !table)
    throw new UsageError(
      `${name === undefined ? 'Name a table' : `There is no table ${name}`}. The tables are ${[...TABLES.keys()].sort().join(', ')}.`,
    );
  const cursor = options.cursor === undefined ? undefined : readCursor(options.cursor, name);
  const owners = ALL_AUDITS.filter(({ tables }) => name in tables);
  // Later pages ingest nothing, so that a running session cannot shift the rows between them.
  const data = await auditData(
    { ...options, skipIngest: cursor !== undefined },
    owners.length > 0 ? owners : ALL_AUDITS,
  );
  const { sort } = options;
  const unsorted = table.rows(data) as readonly Row[];
  const rows = sort === undefined ? unsorted : unsorted.toSorted((a, b) => compareValues(a[sort], b[sort]));
  const rowsDigest = digest(JSON.stringify(rows));
  if (cursor && cursor.rowsDigest !== rowsDigest)
    throw new UserError('The table or the options have changed since the first page. Start again without --cursor.');

  const concise = Object.keys(table.columns);
  const all = unique([...concise, ...rows.flatMap(Object.keys)]);
  const selected = options.select?.split(',').map((field) => field.trim());
  const known = unique([...all, ...detailFieldsOf(name)]);
  const unknown = [...(selected ?? []), sort].find((field) => field !== undefined && !known.includes(field));
  if (unknown !== undefined)
    throw new UsageError(`${name} has no field ${unknown}. Its fields are ${known.join(', ')}.`);
  const fields = selected ?? (options.detailed ? all : concise);

  const start = cursor?.offset ?? 0;
  const end = start + options.limit;
  printJson({
    rows: rows.slice(start, end).map((row) => Object.fromEntries(fields.map((field) => [field, row[field] ?? null]))),
    nextCursor: end < rows.length ? Buffer.from(`${name} ${end} ${rowsDigest}`).toString('base64url') : undefined,
  });
}
