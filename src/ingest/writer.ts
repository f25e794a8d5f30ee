import type { Statement } from 'better-sqlite3';
import { type Selectable, sql } from 'kysely';
import { parameter, type Store } from '../store/database.ts';
import type { Forgotten } from '../store/forget.ts';
import { FACT_TABLES, type FactTable, type FileRow, type Schema, type TranscriptRow } from '../store/schema.ts';
import { READER_VERSION, type StoredParts } from '../transcript/facts.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import { parseParts, storedParts } from '../transcript/stored-parts.ts';
import { FactWriter, type StoredFact } from './fact-writer.ts';
import { mergeFacts, mergeRequests, mergeTranscripts } from './merge.ts';
import type { FactColumns, PackedBatch, PackedTranscript } from './pack.ts';
import { stampOf } from './pending.ts';
import { TableWriter } from './table-writer.ts';

type NewRow<Row> = Omit<Selectable<Row>, 'id'>;

/** Stores batches. Writing one twice changes nothing, which is what makes retries and parallel runs safe. */
export class BatchWriter {
  readonly factColumns: FactColumns;
  private readonly touchedSessions = new Set<string>();
  /** Each transcript and file where the file only repeats what is known at first hand. */
  private readonly copies = new Set<string>();
  private readonly startupIds = new Map<string, number>();
  private readonly files: TableWriter<NewRow<FileRow>>;
  private readonly readerStates: TableWriter<Schema['readerStates']>;
  private readonly startups: TableWriter<NewRow<Schema['startups']>>;
  private readonly transcripts: TableWriter<NewRow<TranscriptRow>>;
  private readonly facts: FactWriter[];
  private readonly damage: TableWriter<Schema['damage']>;
  private readonly transcriptFiles: TableWriter<Schema['transcriptFiles']>;
  private readonly sightings: TableWriter<Schema['sightings']>;
  private readonly clearState: Statement;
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
    this.facts = FACT_TABLES.map(
      (table) => new FactWriter(store, table, (stored, seen) => this.merge(table, stored, seen)),
    );
    this.factColumns = Object.fromEntries(
      this.facts.map(({ columns }, index) => [FACT_TABLES[index], columns]),
    ) as FactColumns;
    this.clearState = store.prepare(db.deleteFrom('readerStates').where('fileId', '=', parameter<number>()));
    this.clearDamage = store.prepare(db.deleteFrom('damage').where('fileId', '=', parameter<number>()));
    this.outdateActivity = store.prepare(
      db.updateTable('transcripts').set({ activity: sql`null` }).where('id', '=', parameter<number>()),
    );
    this.findParts = store.prepare(db.selectFrom('startups').select('parts').where('id', '=', parameter<number>()));
  }

  write(file: TranscriptFile, batch: PackedBatch): void {
    const wanted = batch.transcripts.filter(({ fact }) => !this.forgotten('session', fact.session));
    if (wanted.length === 0 && batch.transcripts.length > 0) return;
    const fileId = this.writeFile(file, batch);
    const { state } = batch.checkpoint;
    if (state !== null) this.readerStates.insert({ fileId, state });
    for (const damage of batch.damage) this.damage.insert({ fileId, ...damage });
    for (const transcript of wanted) {
      const transcriptId = this.writeTranscript(transcript, fileId);
      this.facts.forEach((writer, index) => {
        writer.add(transcript.rows[index] ?? [], transcriptId, fileId);
      });
    }
  }

  /** Gives the sessions written to, whose copied facts may now have another owner. */
  endTransaction(): string[] {
    for (const writer of this.facts) writer.flush();
    const sessions = [...this.touchedSessions];
    this.touchedSessions.clear();
    // Another run may delete a startup before the next transaction.
    this.startupIds.clear();
    return sessions;
  }

  private merge(table: FactTable, stored: StoredFact, seen: StoredFact): StoredFact {
    for (const { transcriptId } of [stored, seen]) {
      if (table === 'calls' || table === 'requests') this.outdateActivity.run(transcriptId);
      if (stored.transcriptId !== seen.transcriptId) this.sightings.insert({ factId: seen.id, transcriptId });
    }
    if (table === 'requests') return mergeRequests(stored as Schema['requests'], seen as Schema['requests']);
    const { transcriptId, fileId } = seen;
    const hasMoved = transcriptId === stored.transcriptId && !this.copies.has(`${transcriptId} ${fileId}`);
    return mergeFacts(stored, seen, hasMoved);
  }

  private writeFile(file: TranscriptFile, { checkpoint, finished, fromStart }: PackedBatch): number {
    const row = {
      path: file.path,
      configDir: file.configDir,
      stamp: finished ? stampOf(file) : null,
      readerVersion: READER_VERSION,
      unfinishedBytes: finished ? Math.max(0, file.size - checkpoint.offset) : 0,
      offset: checkpoint.offset,
      line: checkpoint.line,
      fingerprint: checkpoint.fingerprint,
    };
    const created = this.files.insert(row);
    if (created !== undefined) return created;
    this.files.update(row);
    const { id } = this.files.find<Selectable<FileRow>>(row);
    this.clearState.run(id);
    if (fromStart) this.clearDamage.run(id);
    return id;
  }

  private writeTranscript({ fact, activity, parts }: PackedTranscript, fileId: number): number {
    const stored = this.transcripts.find<Selectable<TranscriptRow> | undefined>(fact);
    const row = Object.assign(fact, {
      project: fact.cwd === null ? null : this.projectOf(fact.cwd),
      startupId: this.writeStartup(stored?.startupId ?? null, parts),
      // A new transcript's facts are all at hand, which spares reading them back.
      activity: stored ? null : activity,
    });
    if (stored) this.transcripts.update({ ...mergeTranscripts(stored, row), startupId: row.startupId, activity: null });
    const transcriptId = stored?.id ?? this.transcripts.insert(row) ?? 0;
    this.transcriptFiles.insert({ transcriptId, fileId });
    if (fact.secondHand && stored?.secondHand === 0) this.copies.add(`${transcriptId} ${fileId}`);
    this.touchedSessions.add(fact.session);
    return transcriptId;
  }

  private writeStartup(storedId: number | null, added: StoredParts | null): number | null {
    if (added === null) return storedId;
    const stored = storedId === null ? undefined : this.findParts.get(storedId);
    const row = stored ? storedParts([...parseParts(stored.parts), ...parseParts(added.parts)]) : added;
    const id =
      this.startupIds.get(row.digest) ?? this.startups.insert(row) ?? this.startups.find<{ id: number }>(row).id;
    this.startupIds.set(row.digest, id);
    return id;
  }
}
