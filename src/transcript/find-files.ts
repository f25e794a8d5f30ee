import { type Dirent, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { errorCode, isMissing } from '../errors.ts';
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
  files: TranscriptFile[];
  unreadable: Unreadable[];
}

/** These can be huge, and hold no transcripts. */
const NEVER_OPENED = new Set(['tool-results', 'memory', 'session-memory', '.git']);

function isTranscript(name: string): boolean {
  return (
    (name.endsWith('.jsonl') || name.includes('.jsonl.orphaned-')) && name !== 'journal.jsonl' && !name.startsWith('._')
  );
}

/** Every transcript under the folders' `projects`, once, however many links lead to it. */
export function findTranscripts(configDirs: readonly string[]): Scan {
  const scan: Scan = { files: [], unreadable: [] };
  const seen = new Set<string>();

  function visit(target: string, entry: Dirent | null, configDir: string, siblings: ReadonlySet<string>): void {
    const isLink = entry?.isSymbolicLink() ?? true;
    try {
      const real = isLink ? realpathSync.native(target) : target;
      if (seen.has(real)) return;
      if (isLink ? statSync(real).isDirectory() : entry?.isDirectory()) {
        seen.add(real);
        const entries = readdirSync(real, { withFileTypes: true });
        const names = new Set(entries.map(({ name }) => name));
        for (const child of entries) {
          if (!NEVER_OPENED.has(child.name)) visit(real + path.sep + child.name, child, configDir, names);
        }
      } else if (entry && isTranscript(entry.name)) {
        seen.add(real);
        const stats = statSync(real);
        const hasMeta = !isLink && entry.name.endsWith('.jsonl') && siblings.has(metaPathOf(entry.name));
        if (stats.isFile())
          scan.files.push({ path: real, configDir, size: stats.size, modifiedAt: stats.mtimeMs, hasMeta });
      }
    } catch (error) {
      // A link that leads back to itself hides nothing, and the client may delete a file at any moment.
      if (errorCode(error) === 'ELOOP') return;
      if (!isMissing(error)) scan.unreadable.push({ path: target, reason: errorCode(error) ?? 'unreadable' });
      else if (isLink && lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink())
        scan.unreadable.push({ path: target, reason: 'broken link' });
    }
  }

  for (const configDir of configDirs) visit(path.join(configDir, 'projects'), null, configDir, new Set());
  return scan;
}
