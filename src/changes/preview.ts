import { compareText, sum } from '../support/collections.ts';
import { baseName, counted, list } from '../support/format.ts';
import type { FileChange } from './apply.ts';
import type { Hunk } from './editor.ts';
import { editorOf } from './editors.ts';

/** Beyond this, nobody reads a diff file by file. */
const MOST_LINES = 200;

function hunksOf({ file, edits }: FileChange): Hunk[] {
  const order = ({ under, removed, inserted }: Hunk): string => `${under} ${inserted ?? removed}`;
  return edits.map(editorOf(file).hunkOf).sort((a, b) => compareText(order(a), order(b)));
}

function linesOf<Shown extends Hunk>(hunks: readonly Shown[], noteOn: (hunk: Shown) => string = () => ''): string[] {
  const marked = (mark: string, text: string | null): string[] => text?.split(/\r?\n/).map((line) => mark + line) ?? [];
  return [...Map.groupBy(hunks, ({ under }) => under)].flatMap(([under, own]) => [
    `@@ ${under} @@`,
    ...own.flatMap((hunk) =>
      `${[...marked('-', hunk.removed), ...marked('+', hunk.inserted)].join('\n')}${noteOn(hunk)}`.split('\n'),
    ),
  ]);
}

function diffOf(change: FileChange): string[] {
  return [`--- ${change.file}${change.before === null ? ' (new file)' : ''}`, ...linesOf(hunksOf(change)), ''];
}

/** Each edit once, with the number of files that get it. */
function sharedDiffOf(changes: readonly FileChange[]): string[] {
  const hunks = [...Map.groupBy(changes.flatMap(hunksOf), (hunk) => JSON.stringify(hunk))]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, same]) => (same[0] ? [{ ...same[0], files: same.length }] : []));
  const names = changes.map(({ file }) => file);
  return [
    `--- ${counted(changes.length, 'file')}: ${list(names, 3)} (--full shows each)`,
    ...linesOf(hunks, ({ files }) => `  in ${counted(files, 'file')}`),
    '',
  ];
}

/** A diff with no lines of context, since the text around a change may hold a secret. */
export function previewOf(changes: readonly FileChange[], isFull: boolean): string[] {
  if (isFull || sum(changes, ({ edits }) => edits.length + 3) <= MOST_LINES) return changes.flatMap(diffOf);
  // Each project's file has the same name.
  const namesakes = Map.groupBy(changes, ({ file }) => baseName(file));
  return [...namesakes.values()].flatMap((own) => (own.length > 1 ? sharedDiffOf(own) : own.flatMap(diffOf)));
}
