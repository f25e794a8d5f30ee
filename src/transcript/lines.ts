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

function readBytes(fd: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, start));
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
  return { bytes: length > MAX_LINE_BYTES ? null : readBytes(fd, start, length), end, terminated };
}

/** The lines of a file from `start`, read through the caller's `chunk`. */
export class LineReader {
  /** What has been read into the chunk, where in the file that starts, and how much of it is handed out. */
  private filled: Buffer;
  private used = 0;

  constructor(
    private readonly fd: number,
    private position: number,
    private readonly chunk: Buffer,
  ) {
    this.filled = this.read();
  }

  next(): Line | undefined {
    const { filled, used } = this;
    const newline = filled.indexOf(NEWLINE, used);
    if (newline < 0) return this.nextAfterChunk();
    this.used = newline + 1;
    return { bytes: filled.subarray(used, newline), end: this.position + this.used, terminated: true };
  }

  /** Any stretch of the file, valid until the next line is asked for. A small file is still in the chunk. */
  bytesAt(start: number, end: number): Buffer {
    const { filled, position } = this;
    if (start >= position && end <= position + filled.length) return filled.subarray(start - position, end - position);
    return readBytes(this.fd, start, end - start);
  }

  private nextAfterChunk(): Line | undefined {
    const { filled, used, chunk } = this;
    const isAtEnd = used === filled.length && filled.length < chunk.length;
    if (isAtEnd) return undefined;
    if (used > 0) {
      this.moveTo(this.position + used, true);
      return this.next();
    }
    const line = readLongLine(this.fd, this.position, chunk);
    this.moveTo(line.end, line.terminated);
    return line;
  }

  /** Nothing follows a line that has no end yet, whatever the client has written since. */
  private moveTo(position: number, goesOn: boolean): void {
    this.position = position;
    this.used = 0;
    this.filled = goesOn ? this.read() : this.chunk.subarray(0, 0);
  }

  private read(): Buffer {
    return this.chunk.subarray(0, readSync(this.fd, this.chunk, 0, this.chunk.length, this.position));
  }
}
