import { fstatSync, writeFileSync } from 'node:fs';
import { number, printable } from '../support/format.ts';

const PROGRESS_AFTER_MS = 700;
const PROGRESS_EVERY_MS = { terminal: 100, log: 5000 };
const CLEAR_LINE = '\r\x1b[K';

/** Node takes a short write to a file for a whole one, so a disk that fills up would go unnoticed. */
function send(stream: NodeJS.WriteStream & { fd: number }, text: string): void {
  try {
    if (fstatSync(stream.fd).isFile()) writeFileSync(stream.fd, text);
    else stream.write(text);
  } catch (error) {
    stream.emit('error', error);
  }
}

function write(stream: NodeJS.WriteStream & { fd: number }, lines: string[]): void {
  send(stream, lines.map((line) => `${printable(line.replaceAll('\t', '  '))}\n`).join(''));
}

/** Every line goes through here, so that a name from a transcript cannot drive the terminal. */
export function print(...lines: string[]): void {
  write(process.stdout, lines);
}

/** For more lines than a call can take as arguments. */
export function printLines(lines: string[]): void {
  write(process.stdout, lines);
}

export function notice(...lines: string[]): void {
  write(process.stderr, lines);
}

export function printJson(value: unknown): void {
  // What `printable` spells out is also valid JSON for the same text.
  send(
    process.stdout,
    `${JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined).replace(/[^\n]+/g, printable)}\n`,
  );
}

/** Pads cells into columns. Those named in `rightAligned` hold numbers. */
export function columns(rows: string[][], rightAligned: number[] = []): string[] {
  const cells = rows.map((row) => row.map(printable));
  const width = (index: number): number => Math.max(...cells.map((row) => row[index]?.length ?? 0));
  return cells.map((row) =>
    row
      .map((cell, index) => (rightAligned.includes(index) ? cell.padStart(width(index)) : cell.padEnd(width(index))))
      .join('  ')
      .trimEnd(),
  );
}

/** Shows progress once a run has gone on long enough to wonder about. */
export function progress(onlyOnTerminal: boolean): { update: (done: number, all: number) => void; end: () => void } {
  const onTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
  let nextAt = performance.now() + (onTerminal ? PROGRESS_AFTER_MS : PROGRESS_EVERY_MS.log);
  let shown = false;
  return {
    update(done, all) {
      if (performance.now() < nextAt || (onlyOnTerminal && !onTerminal)) return;
      nextAt = performance.now() + (onTerminal ? PROGRESS_EVERY_MS.terminal : PROGRESS_EVERY_MS.log);
      shown = true;
      const line = `Reading transcripts: ${number(done)} of ${number(all)}`;
      process.stderr.write(onTerminal ? CLEAR_LINE + line : `${line}\n`);
    },
    end() {
      if (shown && onTerminal) process.stderr.write(CLEAR_LINE);
    },
  };
}

export async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  prompt.setPrompt(`${question} [y/N] `);
  prompt.prompt();
  // Ctrl-C and Ctrl-D end the loop with no answer, which is a no.
  for await (const answer of prompt) {
    prompt.close();
    return /^y(?:es)?$/i.test(answer.trim());
  }
  return false;
}
