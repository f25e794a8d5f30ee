/* What can be copied for a set of ticks. */
import { snippetsOf } from '../plan/action.ts';
import { groupBy, unique } from '../support/collections.ts';
import type { Choice, PageData } from './page-data.ts';

/** Up to this many ids, a command names what it applies. */
const FEW_IDS = 3;

const idsOf = (choices: readonly Choice[]): string[] => choices.map(({ id }) => id);

/** The shortest way to apply just these. A bare `apply` takes every startup action, and any other needs its id. */
export function applyCommand({ command, choices }: PageData, chosen: readonly Choice[]): string {
  const isChosen = new Set(idsOf(chosen));
  const startup = chosen.filter(({ isStartup }) => isStartup);
  const others = idsOf(chosen.filter(({ isStartup }) => !isStartup));
  const leftOut = idsOf(choices.filter(({ id, isStartup }) => isStartup && !isChosen.has(id)));
  const isNamed = leftOut.length >= startup.length || (others.length > 0 && startup.length <= FEW_IDS);
  const runs = isNamed
    ? [[...idsOf(startup), ...others]]
    : [leftOut.length > 0 ? ['--except', ...leftOut] : [], ...(others.length > 0 ? [others] : [])];
  return runs.map((words) => [command, 'apply', ...words].join(' ')).join(' && ');
}

export function fileCount(chosen: readonly Choice[]): number {
  return unique(chosen.flatMap(({ writes }) => writes.flatMap(({ files }) => files))).length;
}

/** What to merge by hand. Files that get the same text share one entry. */
export function snippetsFor(data: PageData, chosen: readonly Choice[]): { files: string[]; text: string }[] {
  const changes = chosen.flatMap(({ writes }) =>
    writes.flatMap(({ change, files }) => files.map((index) => ({ ...change, file: data.files[index] as string }))),
  );
  const snippets = [...groupBy(changes, ({ file }) => file).values()].flatMap((own) => snippetsOf(own));
  return [...groupBy(snippets, ({ text }) => text)].map(([text, alike]) => ({
    files: alike.map(({ file }) => file),
    text,
  }));
}
