import { readSync } from 'node:fs';

const MAX_LINE_BYTES = 128 * 2 ** 20;
const NEWLINE = 0x0a;

export interface Line {
  /** Valid until the next line is asked for. Null above `MAX_LINE_BYTES`. */
  bytes: Buffer | null;
  /** The offset after the line and its newline. */
  end: number;
  terminated: boolean;
}

/** A line that does not fit the chunk is measured first, so that a monstrous one is never held. */
function readLongLine(fd: number, start: number, chunk: Buffer): Line {
  let length = 0;
  let terminated = false;
  while (!terminated) {
    const filled = readSync(fd, chunk, 0, chunk.length, start + length);
    if (filled === 0) break;
    const newline = chunk.subarray(0, filled).indexOf(NEWLINE);
    terminated = newline >= 0;
    length += terminated ? newline : filled;
  }
  const end = start + length + Number(terminated);
  if (length > MAX_LINE_BYTES) return { bytes: null, end, terminated };
  const bytes = Buffer.allocUnsafe(length);
  return { bytes: bytes.subarray(0, readSync(fd, bytes, 0, length, start)), end, terminated };
}

/** The lines of a file from `start`, read through the caller's `chunk`. */
export function* readLines(fd: number, start: number, chunk: Buffer): Generator<Line> {
  let position = start;
  for (;;) {
    const filled = chunk.subarray(0, readSync(fd, chunk, 0, chunk.length, position));
    let from = 0;
    for (let newline = filled.indexOf(NEWLINE); newline >= 0; newline = filled.indexOf(NEWLINE, from)) {
      yield { bytes: filled.subarray(from, newline), end: position + newline + 1, terminated: true };
      from = newline + 1;
    }
    if (from === filled.length && filled.length < chunk.length) return;
    position += from;
    if (from > 0) continue;
    const line = readLongLine(fd, position, chunk);
    yield line;
    if (!line.terminated) return;
    position = line.end;
  }
}
