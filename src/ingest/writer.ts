import type { Statement } from 'better-sqlite3';
import type { Selectable } from 'kysely';
import { markCopies } from '../store/copies.ts';
import { parameter, type Store } from '../store/database.ts';
import type { Forgotten } from '../store/forget.ts';
import { mergeTranscripts } from '../store/merge.ts';
import { unifyProjects } from '../store/projects.ts';
import type { FileRow, Schema, TranscriptRow } from '../store/schema.ts';
import { pruneStartups } from '../store/startups.ts';
import { TableWriter } from '../store/table-writer.ts';
import { type Batch, READER_VERSION, type TranscriptBatch } from '../transcript/facts.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import { FactWriter } from './fact-writer.ts';
import { stampOf } from './pending.ts';
import { StartupWriter } from './startup-writer.ts';

type NewRow<Row> = Omit<Selectable<Row>, 'id'>;

/** Stores the batches of one transaction. Writing one twice changes nothing, which makes retries and parallel runs safe. */
export class BatchWriter {
  /** Whether it has read again a transcript that an older reader stored. */
  hasCorrected = false;
  private readonly touchedSessions = new Set<string>();
  private readonly toCorrect: [transcriptId: number, lines: Batch['lines']][] = [];
  private readonly files: TableWriter<NewRow<FileRow>>;
  private readonly readerStates: TableWriter<Schema['readerStates']>;
  private readonly damage: TableWriter<Schema['damage']>;
  private readonly transcripts: TableWriter<NewRow<TranscriptRow>>;
  private readonly transcriptFiles: TableWriter<Schema['transcriptFiles']>;
  private readonly startups: StartupWriter;
  private readonly facts: FactWriter;
  private readonly clearState: Statement;
  private readonly clearDamage: Statement;

  constructor(
    private readonly store: Store,
    private readonly projectOf: (cwd: string) => string,
    private readonly forgotten: Forgotten,
  ) {
    const { db } = store;
    this.files = new TableWriter(store, 'files', ['path']);
    this.readerStates = new TableWriter(store, 'readerStates', ['fileId']);
    this.damage = new TableWriter(store, 'damage', ['fileId', 'line']);
    this.transcripts = new TableWriter(store, 'transcripts', ['key']);
    this.transcriptFiles = new TableWriter(store, 'transcriptFiles', ['transcriptId', 'fileId']);
    this.startups = new StartupWriter(store);
    this.facts = new FactWriter(store);
    this.clearState = store.prepare(db.deleteFrom('readerStates').where('fileId', '=', parameter<number>()));
    this.clearDamage = store.prepare(db.deleteFrom('damage').where('fileId', '=', parameter<number>()));
  }

  write(file: TranscriptFile, batch: Batch): void {
    const wanted = batch.transcripts.filter(({ fact }) => !this.forgotten('session', fact.session));
    if (wanted.length === 0 && batch.transcripts.length > 0) return;
    const fileId = this.writeFile(file, batch);
    const { state } = batch.checkpoint;
    if (state !== null) this.readerStates.insert({ fileId, state });
    for (const damage of batch.damage) this.damage.insert({ fileId, ...damage });
    for (const transcript of wanted) this.writeTranscript(transcript, batch, fileId);
  }

  /** Settles what depends on all the rows together. */
  async finish(): Promise<void> {
    this.facts.flush();
    this.transcriptFiles.flush();
    for (const [transcriptId, lines] of this.toCorrect) await this.facts.removeOutdated(transcriptId, lines);
    if (this.hasCorrected) await pruneStartups(this.store.db);
    await markCopies(this.store, this.touchedSessions);
    await unifyProjects(this.store.db);
  }

  private writeFile(file: TranscriptFile, { checkpoint, finished, fromStart }: Batch): number {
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

  private writeTranscript({ fact, parts, facts }: TranscriptBatch, batch: Batch, fileId: number): void {
    const stored = this.transcripts.find<Selectable<TranscriptRow> | undefined>(fact);
    const isEcho = fact.secondHand === 1 && stored?.secondHand === 0;
    const isOlder = stored !== undefined && stored.readerVersion < READER_VERSION;
    const correctsStart = isOlder && !isEcho && batch.fromStart && stored.firstRequest === fact.firstRequest;
    const row = Object.assign(fact, {
      project: fact.cwd === null ? null : this.projectOf(fact.cwd),
      startupId: this.startups.extend(stored?.startupId ?? null, parts, correctsStart),
      readerVersion: READER_VERSION,
    });
    if (stored) {
      const readerVersion = batch.finished && !isEcho ? READER_VERSION : stored.readerVersion;
      this.transcripts.update({ ...mergeTranscripts(stored, row), startupId: row.startupId, readerVersion });
    }
    const transcriptId = stored?.id ?? this.transcripts.insert(row) ?? 0;
    this.transcriptFiles.add({ transcriptId, fileId });
    this.facts.add(facts, { transcriptId, fileId, isEcho });
    this.touchedSessions.add(fact.session);
    this.hasCorrected ||= isOlder && !isEcho;
    if (isOlder) this.toCorrect.push([transcriptId, batch.lines]);
  }
}
