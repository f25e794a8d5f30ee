import { closeSync, openSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Batch, Checkpoint } from './facts.ts';
import { FileReader } from './file-reader.ts';
import { LineReader } from './lines.ts';
import { readMeta } from './meta.ts';
import { type LineParser, type ParsedLine, parseLine } from './records.ts';
import { parseLineQuickly } from './shortcuts/parse-quickly.ts';

export interface ReadJob {
  path: string;
  hasMeta: boolean;
  /** Whether each batch is to list the rows that it has read. */
  listsLines?: boolean;
  checkpoint: Checkpoint | null;
}

export interface ReadOptions {
  chunk: Buffer;
  /** A batch is handed over after this many bytes, which bounds memory on any file. */
  batchBytes: number;
  /** A smaller file is read again when it grows, which is quicker than keeping a state for each. */
  resumableBytes: number;
  parse: LineParser;
}

export const DEFAULT_READ_OPTIONS: ReadOptions = {
  chunk: Buffer.allocUnsafe(2 ** 18),
  batchBytes: 8 * 2 ** 20,
  resumableBytes: 2 ** 16,
  parse: parseLineQuickly,
};

const SAMPLE_BYTES = 1024;
const TOO_LONG: ParsedLine = { entries: [], damage: 'too-long', cutShort: false };

/** Rows end in ids of their own, so an edit that moves or replaces any of them shows just before the offset. */
function fingerprint(lines: LineReader, offset: number): string {
  const sums = Buffer.allocUnsafe(8);
  // The first half alone tells that a longer file elsewhere is this one, moved.
  sums.writeUInt32BE(crc32(lines.bytesAt(0, Math.min(offset, SAMPLE_BYTES))), 0);
  sums.writeUInt32BE(crc32(lines.bytesAt(Math.max(0, offset - SAMPLE_BYTES), offset)), 4);
  return sums.toString('hex');
}

/** Where reading has got to, and what was wrong on the way. */
interface Stretch {
  offset: number;
  line: number;
  damage: Batch['damage'];
}

function readEntries(reader: FileReader, { entries, damage }: ParsedLine, stretch: Stretch): void {
  const { line } = stretch;
  if (damage) stretch.damage.push({ line, kind: damage });
  for (const entry of entries) {
    try {
      reader.read(entry, line);
    } catch (error) {
      // What a shortcut has left unparsed may prove to be no JSON once it is asked for.
      if (error instanceof SyntaxError) stretch.damage.push({ line, kind: 'damaged' });
      // Measuring a schema or an argument that is nested thousands deep overflows the stack.
      else if (error instanceof RangeError) stretch.damage.push({ line, kind: 'too-deep' });
      else throw error;
    }
  }
}

/** Reads a batch's worth of lines. True at the end of the file. */
function readStretch(lines: LineReader, reader: FileReader, stretch: Stretch, options: ReadOptions): boolean {
  for (const limit = stretch.offset + options.batchBytes; stretch.offset < limit;) {
    const line = lines.next();
    if (line === undefined) return true;
    const { offset, terminated } = lines;
    // Only the plain parse can tell whether the client has finished writing a last line.
    const parsed = line === null ? TOO_LONG : (terminated ? options.parse : parseLine)(line);
    if (!terminated && parsed.cutShort) return true;
    readEntries(reader, parsed, stretch);
    stretch.offset = offset;
    if (terminated) stretch.line += 1;
  }
  return false;
}

/** Reads what is new in a transcript file. A batch is valid until the next is asked for. */
export function* readTranscript(job: ReadJob, options: ReadOptions = DEFAULT_READ_OPTIONS): Generator<Batch> {
  const fd = openSync(job.path, 'r');
  try {
    const { checkpoint: saved } = job;
    let lines = new LineReader(fd, saved?.offset ?? 0, options.chunk);
    const resumed = saved && saved.fingerprint === fingerprint(lines, saved.offset) ? saved : null;
    if (resumed !== saved) lines = new LineReader(fd, 0, options.chunk);
    const reader = new FileReader(job.path, resumed?.state ?? null, job.listsLines);
    const meta = job.hasMeta ? readMeta(job.path) : null;
    const stretch: Stretch = { offset: resumed?.offset ?? 0, line: resumed?.line ?? 1, damage: [] };
    for (let finished = false; !finished;) {
      const fromStart = stretch.offset === 0;
      finished = readStretch(lines, reader, stretch, options);
      const { offset, line } = stretch;
      const transcripts = reader.takeBatch();
      const state = offset >= options.resumableBytes ? reader.saveState() : null;
      const own = transcripts.find(({ fact }) => fact.agentId === reader.namedAgent);
      if (own && meta) Object.assign(own.fact, meta);
      const checkpoint = { offset, line, fingerprint: fingerprint(lines, offset), state };
      yield {
        path: job.path,
        fromStart,
        finished,
        transcripts,
        damage: stretch.damage.splice(0),
        lines: reader.takeLines(),
        checkpoint,
      };
    }
  } finally {
    closeSync(fd);
  }
}
