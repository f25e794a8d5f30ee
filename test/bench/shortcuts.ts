import { findTranscripts } from '../../src/transcript/find-files.ts';
import { DEFAULT_READ_OPTIONS, readTranscript } from '../../src/transcript/read-transcript.ts';
import { parseLineQuickly } from '../../src/transcript/shortcuts/parse-quickly.ts';
import { SkimmedEntry } from '../../src/transcript/shortcuts/skimmed-entry.ts';

const KINDS = { assistant: 'Replies', attachment: 'Attachments', 'api-request-shape': 'Request shapes' };

/** For each kind of row in a config folder: its lines and bytes, and how many of them took a shortcut. */
export function countShortcuts(configDir) {
  const counts = {};
  // A shape that was recalled is the very object that was handed out before.
  const shapes = new WeakSet();
  const isRecalled = (shape) => shape instanceof Object && (shapes.has(shape) || !shapes.add(shape));

  function parse(line) {
    const parsed = parseLineQuickly(line);
    const [entry] = parsed.entries;
    const isQuick = entry ? entry instanceof SkimmedEntry || isRecalled(entry.fields.shape) : !parsed.damage;
    const kind = KINDS[entry?.type] ?? (entry?.results.length ? 'Results' : 'Other rows');
    counts[kind] ??= { lines: 0, bytes: 0, quickLines: 0, quickBytes: 0 };
    counts[kind].lines += 1;
    counts[kind].bytes += line.text.length;
    if (isQuick) {
      counts[kind].quickLines += 1;
      counts[kind].quickBytes += line.text.length;
    }
    return parsed;
  }

  findTranscripts([configDir], ({ path }) => {
    Array.from(readTranscript({ path, hasMeta: false, checkpoint: null }, { ...DEFAULT_READ_OPTIONS, parse }));
  });
  return counts;
}

export function shortcutRows(configDir) {
  const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
  const rows = Object.entries(countShortcuts(configDir))
    .sort(([, a], [, b]) => b.bytes - a.bytes)
    .map(([kind, { lines, bytes, quickLines, quickBytes }]) => [
      kind,
      String(lines),
      share(quickLines, lines),
      `${(bytes / 1e6).toFixed(1)} MB`,
      share(quickBytes, bytes),
    ]);
  return [['Rows', 'Lines', 'By shortcut', 'Size', 'By shortcut'], ...rows];
}
