import { readSync } from 'node:fs';

const MAX_LINE_BYTES = 128 * 2 ** 20;
const NEWLINE = 0x0a;
/** Lines become text about this many bytes at a time, since a call into Node costs as much as copying a line. */
const TEXT_BYTES = 16 * 2 ** 10;

export class Line {
  /** `text` is the bytes as Latin-1, which is a plain copy. A piece of it keeps the lines around it alive. */
  constructor(
    readonly text: string,
    private readonly source: Buffer,
    private readonly start: number,
  ) {}

  /** Valid until the next line is asked for. */
  get bytes(): Buffer {
    return this.source.subarray(this.start, this.start + this.text.length);
  }
}

export function lineOf(bytes: Buffer): Line {
  return new Line(bytes.toString('latin1'), bytes, 0);
}

function readBytes(fd: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, start));
}

/** The lines of a file from `start`, read through the caller's `chunk`. */
export class LineReader {
  /** Whether the last line that was handed out had its newline. */
  terminated = true;
  /** What has been read into the chunk, and how much of it is handed out. */
  private filled: Buffer;
  private used = 0;
  /** Some whole lines of the chunk, and where in it they start. */
  private text = '';
  private textStart = 0;

  constructor(
    private readonly fd: number,
    private position: number,
    private readonly chunk: Buffer,
  ) {
    this.filled = this.read();
  }

  /** Where in the file the next line starts. */
  get offset(): number {
    return this.position + this.used;
  }

  /** Undefined at the end, and null for a line above `MAX_LINE_BYTES`. */
  next(): Line | null | undefined {
    if (this.used === this.textStart + this.text.length && !this.takeText()) return this.nextAfterChunk();
    const { text, textStart, used } = this;
    const newline = text.indexOf('\n', used - textStart);
    this.used = textStart + newline + 1;
    return new Line(text.slice(used - textStart, newline), this.filled, used);
  }

  /** Any stretch of the file, valid until the next line is asked for. A small file is still in the chunk. */
  bytesAt(start: number, end: number): Buffer {
    const { filled, position } = this;
    if (start >= position && end <= position + filled.length) return filled.subarray(start - position, end - position);
    return readBytes(this.fd, start, end - start);
  }

  /** False if the chunk has no whole line left. */
  private takeText(): boolean {
    const { filled, used } = this;
    const end = filled.indexOf(NEWLINE, used + TEXT_BYTES) + 1 || filled.lastIndexOf(NEWLINE) + 1;
    this.text = filled.toString('latin1', used, end);
    this.textStart = used;
    return end > used;
  }

  private nextAfterChunk(): Line | null | undefined {
    const { filled, used, chunk } = this;
    const isAtEnd = used === filled.length && filled.length < chunk.length;
    if (isAtEnd) return undefined;
    if (used === 0) return this.readLongLine();
    this.moveTo(this.offset);
    return this.next();
  }

  /** A line that does not fit the chunk is measured first, so that a monstrous one is never held. */
  private readLongLine(): Line | null {
    const { fd, position, chunk } = this;
    let length = 0;
    for (this.terminated = false; !this.terminated;) {
      const filled = readSync(fd, chunk, 0, chunk.length, position + length);
      if (filled === 0) break;
      const newline = chunk.subarray(0, filled).indexOf(NEWLINE);
      this.terminated = newline >= 0;
      length += this.terminated ? newline : filled;
    }
    this.moveTo(position + length + Number(this.terminated));
    return length > MAX_LINE_BYTES ? null : lineOf(readBytes(fd, position, length));
  }

  private moveTo(position: number): void {
    this.position = position;
    this.used = 0;
    this.text = '';
    this.textStart = 0;
    // Nothing follows a line that has no end yet, whatever the client has written since.
    this.filled = this.terminated ? this.read() : this.chunk.subarray(0, 0);
  }

  private read(): Buffer {
    return this.chunk.subarray(0, readSync(this.fd, this.chunk, 0, this.chunk.length, this.position));
  }
}
