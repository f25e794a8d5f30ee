import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Action } from '../plan/action.ts';
import { slotOf } from '../plan/edits.ts';
import { editOf } from '../plan/kinds/index.ts';
import type { Database } from '../store/database.ts';
import { applies, type Unsettled } from '../store/decisions.ts';
import { UserError } from '../support/errors.ts';
import { namesIn } from '../support/read-files.ts';
import { realPathOf } from '../support/write-whole.ts';
import type { MadeEdit, Opening } from './editor.ts';
import type { Splice } from './splice.ts';
import { isLink, readExactly } from './user-files.ts';

/** With the ids of the actions that wanted it. */
export type RecordedEdit = MadeEdit & { by: string[] };

/** What `undo` needs. Settings files hold secrets, so it is the changes and never a copy. */
export interface FileRecord {
  file: string;
  /** These three tell of the time before our first edit that is still in the file, whichever apply made it. */
  existed: boolean;
  ownsFolder: boolean;
  openings: Opening[];
  /** Of the nearest folder that we did not make. */
  inode?: number;
  edits: RecordedEdit[];
  /** Reversed, they give the old bytes of a file that has this digest. Null once some of the edits are undone. */
  splices: Splice[];
  afterDigest: string | null;
}

export interface ApplyRecord {
  id: number;
  actions: (Action & Unsettled)[];
  files: FileRecord[];
}

/** Version 0.1.0 kept neither who wanted an edit nor the openings, only how deep each edit's path was there before. */
function upgraded(record: FileRecord, actions: readonly Action[]): FileRecord {
  const edits = record.edits as (RecordedEdit & { existingDepth: number })[];
  const wants = (action: Action, made: MadeEdit): boolean => slotOf(editOf(action)) === slotOf(made);
  const openingsOf = ({ path: steps, append, existingDepth }: (typeof edits)[number]): Opening[] =>
    (append ? steps : steps.slice(0, -1))
      .map((_, index) => ({ path: steps.slice(0, index + 1), blank: null }))
      .slice(existingDepth);
  return {
    ...record,
    edits: edits.map((made) => ({ ...made, by: actions.filter((action) => wants(action, made)).map(({ id }) => id) })),
    openings: edits.flatMap(openingsOf),
  };
}

/** Oldest first. */
export async function loadRecords(db: Database): Promise<ApplyRecord[]> {
  return (await applies(db)).map((row) => {
    const record: ApplyRecord = { id: row.id, actions: JSON.parse(row.actions), files: JSON.parse(row.files) };
    if (record.files.every(({ openings }) => openings)) return record;
    const byFile = Map.groupBy(record.actions, ({ file }) => realPathOf(file));
    return {
      ...record,
      files: record.files.map((file) => upgraded(file, byFile.get(realPathOf(file.file)) ?? [])),
    };
  });
}

export const isWantedBy =
  (ids: ReadonlySet<string>) =>
  ({ by }: RecordedEdit): boolean =>
    by.some((id) => ids.has(id));

/** The record without these actions, and without any that shared an edit with them. */
export function without(record: ApplyRecord, ids: ReadonlySet<string>): ApplyRecord {
  const files = record.files.flatMap((file) => {
    const edits = file.edits.filter((edit) => !isWantedBy(ids)(edit));
    if (edits.length === file.edits.length) return [file];
    return edits.length > 0 ? [{ ...file, edits, splices: [], afterDigest: null }] : [];
  });
  const left = new Set(files.flatMap(({ edits }) => edits.flatMap(({ by }) => by)));
  return { id: record.id, actions: record.actions.filter(({ id }) => left.has(id)), files };
}

function foundFolderOf({ file, ownsFolder }: Pick<FileRecord, 'file' | 'ownsFolder'>): string {
  return path.dirname(ownsFolder ? path.dirname(file) : file);
}

export function inodeFor(record: Pick<FileRecord, 'file' | 'ownsFolder'>): number | undefined {
  const folder = foundFolderOf(record);
  return existsSync(folder) ? statSync(folder).ino : undefined;
}

export class MissingFile extends UserError {}

/** A recorded file's text, or null if it was ours and is gone. One that may only be out of reach is an error. */
export function readRecorded(record: FileRecord): string | null {
  const text = readExactly(record.file);
  if (text !== null) return text;
  // A disk that is not mounted leaves an empty folder in its place, and a project that has moved may leave another.
  const isWithinReach =
    record.inode === undefined ? namesIn(foundFolderOf(record)).length > 0 : inodeFor(record) === record.inode;
  if (!record.existed && isWithinReach && !leadsNowhere(path.dirname(record.file))) return null;
  throw new MissingFile(
    `${record.file} is not there. Nothing was changed; bring it back and run again, or add --skip-missing if it is gone for good.`,
  );
}

function leadsNowhere(folder: string): boolean {
  return !existsSync(folder) && isLink(folder);
}
