import { addCall, addRequest, noActivity } from '../store/activity.ts';
import { FACT_TABLES, type FactTable } from '../store/schema.ts';
import type { Batch, TranscriptBatch } from '../transcript/facts.ts';

/** The columns of each table of facts, as the database lists them. */
export type FactColumns = Record<FactTable, readonly string[]>;

export interface PackedTranscript extends Omit<TranscriptBatch, 'facts'> {
  /** The batch's share of its `Activity`, as JSON. */
  activity: string;
  /** For each of `FACT_TABLES`, the values of one row after another. */
  rows: unknown[][];
}

export interface PackedBatch extends Omit<Batch, 'transcripts'> {
  transcripts: PackedTranscript[];
}

export function valuesOf(rows: readonly object[], columns: readonly string[]): unknown[] {
  const values: unknown[] = [];
  for (const row of rows) {
    for (let index = 0; index < columns.length; index += 1)
      values.push((row as Record<string, unknown>)[columns[index] as string]);
  }
  return values;
}

function packTranscript({ fact, parts, facts }: TranscriptBatch, columns: FactColumns): PackedTranscript {
  const activity = noActivity();
  for (const call of facts.calls) addCall(activity, call);
  for (const request of facts.requests) addRequest(activity, Object.assign(request, { advisor: request.side }));
  return {
    fact,
    parts,
    activity: JSON.stringify(activity),
    rows: FACT_TABLES.map((table) => valuesOf(facts[table], columns[table])),
  };
}

/** Flat lists are what SQLite binds, and pass between threads several times faster than objects do. */
export function packBatch(batch: Batch, columns: FactColumns): PackedBatch {
  return { ...batch, transcripts: batch.transcripts.map((transcript) => packTranscript(transcript, columns)) };
}
