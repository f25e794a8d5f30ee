import { type Dirent, lstatSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import path from 'node:path';
import { errorCode, isMissing } from '../support/errors.ts';
import { metaPathOf } from './meta.ts';

export interface TranscriptFile {
  path: string;
  configDir: string;
  size: number;
  modifiedAt: number;
  hasMeta: boolean;
}

/** Something that may hold history and could not be read. */
export interface Unreadable {
  path: string;
  reason: string;
}

export interface Scan {
  at: number;
  /** The transcripts that are on disk now, each with its config folder. */
  files: Map<string, string>;
  unreadable: Unreadable[];
}

/** These can be huge, and hold no transcripts. */
const NEVER_OPENED = new Set(['tool-results', 'memory', 'session-memory', '.git']);

function isTranscript(name: string): boolean {
  return (
    (name.endsWith('.jsonl') || name.includes('.jsonl.orphaned-')) && name !== 'journal.jsonl' && !name.startsWith('._')
  );
}

/** Finds every transcript under the folders' `projects`, once, however many links lead to it. */
export function findTranscripts(configDirs: readonly string[], onFile?: (file: TranscriptFile) => void): Scan {
  const scan: Scan = { at: Date.now(), files: new Map(), unreadable: [] };
  const seen = new Set<string>();

  /** A folder's entries or a transcript's stats, unless it was seen before or cannot be read. */
  function open(target: string, entry: Dirent | null): { real: string; entries?: Dirent[]; stats?: Stats } | undefined {
    const isLink = entry?.isSymbolicLink() ?? true;
    try {
      const real = isLink ? realpathSync.native(target) : target;
      const isFolder = isLink ? statSync(real).isDirectory() : entry?.isDirectory();
      if (!(isFolder || (entry && isTranscript(entry.name))) || seen.has(real)) return undefined;
      seen.add(real);
      return isFolder ? { real, entries: readdirSync(real, { withFileTypes: true }) } : { real, stats: statSync(real) };
    } catch (error) {
      // A link that leads back to itself hides nothing, and the client may delete a file at any moment.
      if (errorCode(error) === 'ELOOP') return undefined;
      if (!isMissing(error)) scan.unreadable.push({ path: target, reason: errorCode(error) ?? 'unreadable' });
      else if (isLink && lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink())
        scan.unreadable.push({ path: target, reason: 'broken link' });
      return undefined;
    }
  }

  function visit(target: string, entry: Dirent | null, configDir: string, siblings: ReadonlySet<string>): void {
    const found = open(target, entry);
    if (found?.entries) {
      const names = new Set(found.entries.map(({ name }) => name));
      for (const child of found.entries) {
        if (!NEVER_OPENED.has(child.name)) visit(found.real + path.sep + child.name, child, configDir, names);
      }
    } else if (entry && found?.stats?.isFile()) {
      const hasMeta = !entry.isSymbolicLink() && entry.name.endsWith('.jsonl') && siblings.has(metaPathOf(entry.name));
      scan.files.set(found.real, configDir);
      onFile?.({ path: found.real, configDir, size: found.stats.size, modifiedAt: found.stats.mtimeMs, hasMeta });
    }
  }

  for (const configDir of configDirs) visit(path.join(configDir, 'projects'), null, configDir, new Set());
  return scan;
}
