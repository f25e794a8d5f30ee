import { closeSync, fchmodSync, fstatSync, mkdirSync, openSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Compilable, Kysely, type RawBuilder, SqliteDialect, sql } from 'kysely';
import { errorCode, errorMessage, UserError } from '../support/errors.ts';
import { UPGRADES } from './formats.ts';
import { unifyProjects } from './projects.ts';
import type { Schema } from './schema.ts';

export type Database = Kysely<Schema>;

export const IN_MEMORY = ':memory:';
/** "CCTA", so that another program's database is never taken for ours. */
const APPLICATION_ID = 0x43435441;
/** A first ingest of a large history may hold the lock for long, and a second run should wait rather than fail. */
const LOCK_TIMEOUT_MS = 10 * 60_000;

const PAGE_BYTES = 16 * 1024;
/** A large write comes back to the same index pages again and again. An audit reads most pages once. */
const CACHE_KIB = { write: 48 * 1024, read: 4 * 1024 };

/** A parameter of a statement that is prepared once and run many times. */
export function parameter<T>(): RawBuilder<T> {
  return sql<T>`?`;
}

/** A list of any length, as one parameter. */
export function oneOf<T extends string | number>(values: Iterable<T>): RawBuilder<T> {
  return sql<T>`(select value from json_each(${JSON.stringify([...values])}))`;
}

export class Store {
  readonly db: Database;
  private readonly sqlite: Sqlite.Database;
  private checked = false;
  private sealedAt: number | undefined;

  constructor(readonly file: string) {
    if (file !== IN_MEMORY) {
      mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      // SQLite would create it readable by all. Its journal takes the same mode.
      const fd = openSync(file, 'a', 0o600);
      if (fstatSync(fd).size === 0) fchmodSync(fd, 0o600);
      closeSync(fd);
    }
    this.sqlite = new Sqlite(file, { timeout: LOCK_TIMEOUT_MS });
    // Only a new file takes it.
    this.sqlite.pragma(`page_size = ${PAGE_BYTES}`);
    // The database may be the only copy of the history, and what is deleted from it may be private.
    this.sqlite.pragma('synchronous = full');
    this.sqlite.pragma('secure_delete = on');
    this.db = new Kysely<Schema>({ dialect: new SqliteDialect({ database: this.sqlite }) });
  }

  /** For the hot paths, where building a query per row would cost more than running it. */
  prepare<Row>(query: Compilable<Row>): Sqlite.Statement<unknown[], Row> {
    return this.sqlite.prepare(query.compile().sql);
  }

  /** Lets queries call a function of their arguments alone. */
  define<Args extends unknown[]>(name: string, compute: (...args: Args) => string | number | null): void {
    this.sqlite.function(name, { deterministic: true }, compute as (...args: unknown[]) => unknown);
  }

  /** Runs `work` as one write, all or nothing. A damaged database is never written to. */
  write<T>(work: () => Promise<T>): Promise<T> {
    return this.transaction('write', () => {
      if (!this.checked && this.sqlite.pragma('quick_check(1)', { simple: true }) !== 'ok') throw corrupt(this.file);
      this.checked = true;
      return work();
    });
  }

  /** Runs `work` on one state of the database, whatever another run writes meanwhile. */
  read<T>(work: () => Promise<T>): Promise<T> {
    return this.transaction('read', work);
  }

  /** Creates the tables, or brings those of an earlier format up to date, all or nothing. */
  async upgrade(upgrades: typeof UPGRADES): Promise<void> {
    const newest = upgrades.length;
    if ((await this.read(async () => this.formatVersion(newest))) < newest) {
      await this.write(async () => {
        // Asked again under the lock, since another run may have got there first.
        this.sqlite.exec(upgrades[this.formatVersion(newest)] ?? '');
        this.sqlite.pragma(`application_id = ${APPLICATION_ID}`);
        this.sqlite.pragma(`user_version = ${newest}`);
        await unifyProjects(this.db);
      });
    }
    try {
      // With a write-ahead log, an audit that is reading does not hold up an ingest.
      this.sqlite.pragma('journal_mode = wal');
    } catch (error) {
      // SQLite does not wait for this lock. The other run, or the next, makes the switch.
      if (errorCode(error) !== 'SQLITE_BUSY') throw error;
    }
  }

  /** Has the file dated as it closes, so that a later run can tell that nothing has written to it since. */
  seal(time: number): void {
    if (this.file !== IN_MEMORY) this.sealedAt = time;
  }

  /** A file that is still as it was sealed needs no check for damage, which takes as long as reading it all. */
  trustIfSealed(time: number | null): void {
    this.checked ||= this.file === IN_MEMORY || statSync(this.file).mtimeMs === time;
  }

  /** Gives free pages back, and with them what was deleted. */
  compact(): void {
    this.sqlite.exec('vacuum');
    this.sqlite.pragma('wal_checkpoint(truncate)');
  }

  close(): void {
    this.sqlite.close();
    if (this.sealedAt !== undefined) utimesSync(this.file, new Date(this.sealedAt), new Date(this.sealedAt));
  }

  private formatVersion(newest: number): number {
    const version = Number(this.sqlite.pragma('user_version', { simple: true }));
    const isEmpty = this.sqlite.pragma('schema_version', { simple: true }) === 0;
    if (!isEmpty && this.sqlite.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
      throw new UserError(
        `${this.file} is another program's database. It was left untouched; name another file with --db.`,
      );
    }
    if (version > newest) {
      throw new UserError(
        `${this.file} was written by a newer version of cc-tool-audit. It was left untouched; upgrade, or name another file with --db.`,
      );
    }
    return version;
  }

  private async transaction<T>(mode: 'read' | 'write', work: () => Promise<T>): Promise<T> {
    this.sqlite.pragma(`cache_size = -${CACHE_KIB[mode]}`);
    this.sqlite.exec(mode === 'write' ? 'begin immediate' : 'begin');
    try {
      const result = await work();
      this.sqlite.exec('commit');
      return result;
    } finally {
      if (this.sqlite.inTransaction) this.sqlite.exec('rollback');
    }
  }
}

function corrupt(file: string): UserError {
  return new UserError(
    `${file} is corrupt, or is not a database. It was left untouched; restore a backup, or name another file with --db.`,
  );
}

function explain(error: unknown, file: string): unknown {
  const code = errorCode(error) ?? '';
  if (/^SQLITE_(?:CORRUPT|NOTADB)/.test(code)) return corrupt(file);
  if (/^SQLITE_(?:FULL|IOERR)/.test(code)) {
    return new UserError(
      `Could not write ${file}: ${errorMessage(error)}. Nothing stored was lost; free some disk space and run again.`,
    );
  }
  return /^SQLITE_(?:BUSY|CANTOPEN|READONLY)/.test(code)
    ? new UserError(`Could not use the database ${file}: ${errorMessage(error)}.`)
    : error;
}

/** Opens the database, creating or upgrading it as needed, for as long as `use` runs. */
export async function withStore<T>(file: string, use: (store: Store) => Promise<T>, upgrades = UPGRADES): Promise<T> {
  let store: Store | undefined;
  try {
    store = new Store(file);
    await store.upgrade(upgrades);
    return await use(store);
  } catch (error) {
    throw explain(error, file);
  } finally {
    store?.close();
  }
}
