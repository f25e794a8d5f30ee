import type { FileChange } from './changeset.ts';

function marked(mark: string, text: string): string[] {
  return text
    .split(/\r?\n/)
    .filter((line) => !/^,?\s*$/.test(line))
    .map((line) => `${mark}${line.replace(/^, ?/, '')}`);
}

/** A diff with no lines of context, since the text around a change may hold a secret. */
export function previewOf({ file, before, splices }: FileChange): string[] {
  return [
    `--- ${file}${before === null ? ' (new file)' : ''}`,
    ...splices.flatMap(({ under, removed, inserted }) => [
      `@@ ${under || 'top level'} @@`,
      ...marked('-', removed),
      ...marked('+', inserted),
    ]),
  ];
}
