import type { Statement } from 'better-sqlite3';
import { parameter, type Store } from '../store/database.ts';
import type { Schema } from '../store/schema.ts';
import { TableWriter } from '../store/table-writer.ts';
import type { Part, StoredParts } from '../transcript/facts.ts';
import { parseParts, storedParts } from '../transcript/stored-parts.ts';

/** Stores what conversations had loaded, each distinct list once. It lives for one transaction. */
export class StartupWriter {
  private readonly ids = new Map<string, number>();
  private readonly startups: TableWriter<{ digest: string }>;
  private readonly parts: TableWriter<Schema['startupParts']>;
  private readonly findParts: Statement;

  constructor(store: Store) {
    this.startups = new TableWriter(store, 'startups', ['digest']);
    this.parts = new TableWriter(store, 'startupParts', ['startupId', 'place']);
    const parts = store.db.selectFrom('startupParts').select(['kind', 'name', 'chars', 'late']);
    this.findParts = store.prepare(parts.where('startupId', '=', parameter<number>()).orderBy('place')).raw();
  }

  /** The id of a stored list with more parts. A `correction` leaves of the old ones only late parts that it lacks. */
  extend(storedId: number | null, added: StoredParts | null, isCorrection: boolean): number | null {
    if (added === null) return storedId;
    if (storedId === null) return this.idOf(added);
    const key = `${storedId} ${added.digest} ${isCorrection}`;
    return this.ids.getOrInsertComputed(key, () => this.idOf(this.joined(storedId, added, isCorrection)));
  }

  private joined(storedId: number, added: StoredParts, isCorrection: boolean): StoredParts {
    const [stored, seen] = [this.findParts.all(storedId) as Part[], parseParts(added.parts)];
    const isLost = ([kind, name, , late]: Part): boolean =>
      late === 1 && !seen.some((part) => part[0] === kind && part[1] === name);
    return storedParts(isCorrection ? [...seen, ...stored.filter(isLost)] : [...stored, ...seen]);
  }

  private idOf({ digest, parts }: StoredParts): number {
    return this.ids.getOrInsertComputed(
      digest,
      () => this.create(digest, parts) ?? this.startups.find<{ id: number }>({ digest }).id,
    );
  }

  private create(digest: string, parts: string): number | undefined {
    const startupId = this.startups.insert({ digest });
    if (startupId === undefined) return undefined;
    for (const [place, [kind, name, chars, late]] of parseParts(parts).entries())
      this.parts.add({ startupId, place, kind, name, chars, late });
    this.parts.flush();
    return startupId;
  }
}
