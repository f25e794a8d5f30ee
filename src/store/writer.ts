import type { Statement } from 'better-sqlite3';
import { type Selectable, sql } from 'kysely';
import { digest } from '../digest.ts';
import { type Batch, type Fact, READER_VERSION, type TranscriptFact } from '../transcript/facts.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import { foldParts, parseParts } from '../transcript/parts.ts';
import { type Activity, addCall, addRequest, noActivity } from './activity.ts';
import { parameter, type Store } from './database.ts';
import type { Forgotten } from './forget.ts';
import { mergeFacts, mergeRequests, mergeTranscripts } from './merge.ts';
import { FACT_TABLES, type FileRow, type Schema, type Stored, type TranscriptRow } from './schema.ts';
import { TableWriter } from './table-writer.ts';

type NewRow<Row> = Omit<Selectable<Row>, 'id'>;
type StoredFact = Stored<Fact> & { fileId?: number };
type Merge = (stored: StoredFact, seen: StoredFact) => StoredFact;

/** Changes when the file does, or when its meta file appears. */
export function stampOf({ size, modifiedAt, hasMeta }: TranscriptFile): string {
  return `${size} ${modifiedAt} ${Number(hasMeta)}`;
}

function activityIn({ calls, requests }: Batch, key: string): Activity {
  const activity = noActivity();
  for (const call of calls) if (call.transcript === key) addCall(activity, call);
  for (const request of requests) if (request.transcript === key) addRequest(activity, request);
  return activity;
}

/** Stores batches. Writing one twice changes nothing, which is what makes retries and parallel runs safe. */
export class BatchWriter {
  private readonly touchedSessions = new Set<string>();
  private readonly startupIds = new Map<string, number>();
  private readonly files: TableWriter<NewRow<FileRow>>;
  private readonly readerStates: TableWriter<Schema['readerStates']>;
  private readonly startups: TableWriter<NewRow<Schema['startups']>>;
  private readonly transcripts: TableWriter<NewRow<TranscriptRow>>;
  private readonly factTables: { table: (typeof FACT_TABLES)[number]; writer: TableWriter<StoredFact>; merge: Merge }[];
  private readonly damage: TableWriter<Schema['damage']>;
  private readonly transcriptFiles: TableWriter<Schema['transcriptFiles']>;
  private readonly sightings: TableWriter<Schema['sightings']>;
  private readonly clearDamage: Statement;
  private readonly outdateActivity: Statement;
  private readonly findParts: Statement<unknown[], { parts: string }>;

  constructor(
    store: Store,
    private readonly projectOf: (cwd: string) => string,
    private readonly forgotten: Forgotten,
  ) {
    const { db } = store;
    this.files = new TableWriter(store, 'files', 'path');
    this.readerStates = new TableWriter(store, 'readerStates', 'fileId');
    this.startups = new TableWriter(store, 'startups', 'digest');
    this.transcripts = new TableWriter(store, 'transcripts', 'key');
    this.damage = new TableWriter(store, 'damage', 'fileId');
    this.transcriptFiles = new TableWriter(store, 'transcriptFiles', 'fileId');
    this.sightings = new TableWriter(store, 'sightings', 'factId');
    this.factTables = FACT_TABLES.map((table) => ({
      table,
      writer: new TableWriter<StoredFact>(store, table, 'id'),
      merge: table === 'requests' ? (mergeRequests as unknown as Merge) : mergeFacts,
    }));
    this.clearDamage = store.prepare(db.deleteFrom('damage').where('fileId', '=', parameter<number>()));
    this.outdateActivity = store.prepare(
      db.updateTable('transcripts').set({ activity: sql`null` }).where('id', '=', parameter<number>()),
    );
    this.findParts = store.prepare(db.selectFrom('startups').select('parts').where('id', '=', parameter<number>()));
  }

  write(file: TranscriptFile, batch: Batch): void {
    const wanted = batch.transcripts.filter(({ session }) => !this.forgotten('session', session));
    if (wanted.length === 0 && batch.transcripts.length > 0) return;
    const fileId = this.writeFile(file, batch);
    const state = { fileId, state: batch.checkpoint.state };
    if (this.readerStates.insert(state) === undefined) this.readerStates.update(state);
    for (const damage of batch.damage) this.damage.insert({ fileId, ...damage });
    const transcriptIds = new Map(wanted.map((fact) => [fact.key, this.writeTranscript(fact, batch, fileId)]));
    for (const { table, writer, merge } of this.factTables) {
      const facts = (batch[table] as Fact[] as (Fact & StoredFact)[]).filter(({ transcript }) =>
        transcriptIds.has(transcript),
      );
      for (const fact of facts) {
        fact.transcriptId = transcriptIds.get(fact.transcript) ?? 0;
        fact.fileId = fileId;
      }
      for (const seen of writer.insertAll(facts)) {
        const stored = writer.find(seen);
        writer.update(merge(stored, seen));
        for (const { transcriptId } of [stored, seen]) {
          if (table === 'calls' || table === 'requests') this.outdateActivity.run(transcriptId);
          if (stored.transcriptId !== seen.transcriptId) this.sightings.insert({ factId: seen.id, transcriptId });
        }
      }
    }
  }

  /** Gives the sessions written to, whose copied facts may now have another owner. */
  endTransaction(): string[] {
    const sessions = [...this.touchedSessions];
    this.touchedSessions.clear();
    // Another run may delete a startup before the next transaction.
    this.startupIds.clear();
    return sessions;
  }

  private writeFile(file: TranscriptFile, { checkpoint, finished, fromStart }: Batch): number {
    const row = {
      path: file.path,
      configDir: file.configDir,
      stamp: finished ? stampOf(file) : null,
      readerVersion: READER_VERSION,
      unfinishedBytes: finished ? Math.max(0, file.size - checkpoint.offset) : 0,
      ...checkpoint,
    };
    const created = this.files.insert(row);
    if (created !== undefined) return created;
    this.files.update(row);
    const { id } = this.files.find<Selectable<FileRow>>(row);
    if (fromStart) this.clearDamage.run(id);
    return id;
  }

  private writeTranscript(fact: TranscriptFact, batch: Batch, fileId: number): number {
    const stored = this.transcripts.find<Selectable<TranscriptRow> | undefined>(fact);
    const row = Object.assign(fact, {
      project: fact.cwd === null ? null : this.projectOf(fact.cwd),
      startupId: this.writeStartup(stored?.startupId ?? null, fact.parts),
      // A new transcript's facts are all at hand, which spares reading them back.
      activity: stored ? null : JSON.stringify(activityIn(batch, fact.key)),
    });
    if (stored) this.transcripts.update({ ...mergeTranscripts(stored, row), startupId: row.startupId, activity: null });
    const transcriptId = stored?.id ?? this.transcripts.insert(row) ?? 0;
    this.transcriptFiles.insert({ transcriptId, fileId });
    this.touchedSessions.add(fact.session);
    return transcriptId;
  }

  private writeStartup(storedId: number | null, added: string | null): number | null {
    if (added === null) return storedId;
    const stored = storedId === null ? undefined : this.findParts.get(storedId);
    const parts = stored ? JSON.stringify(foldParts([...parseParts(stored.parts), ...parseParts(added)])) : added;
    const known = this.startupIds.get(parts);
    if (known !== undefined) return known;
    const row = { digest: digest(parts), parts };
    const id = this.startups.insert(row) ?? this.startups.find<{ id: number }>(row).id;
    this.startupIds.set(parts, id);
    return id;
  }
}
