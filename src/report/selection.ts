/* What can be copied for a set of ticks. */
import { snippetsOf } from '../plan/edits.ts';
import { unique } from '../support/collections.ts';
import type { Choice, PageData } from './page-data.ts';

/** Up to this many decisions of a kind are named one by one. Beyond it, the kind stands for them. */
const FEW_IDS = 3;

interface Words {
  named: string[];
  except: string[];
}

const idsOf = (choices: readonly Choice[]): string[] => choices.map(({ id }) => id);

/** The fewest words for some of the choices. */
function wordsFor(choices: readonly Choice[], isWanted: (choice: Choice) => boolean): Words {
  const words: Words = { named: [], except: [] };
  for (const [kind, alike] of Map.groupBy(choices, (choice) => choice.kind)) {
    const [wanted, others] = [alike.filter(isWanted), alike.filter((choice) => !isWanted(choice))];
    const isByKind = wanted.length > Math.max(FEW_IDS, others.length + 1);
    words.named.push(...(isByKind ? [kind] : idsOf(wanted)));
    words.except.push(...(isByKind ? idsOf(others) : []));
  }
  return words;
}

function applying(command: string, { named, except }: Words): string {
  return [command, 'apply', ...named, ...(except.length > 0 ? ['--except', ...except] : [])].join(' ');
}

/** The command that names just these. */
export function namingCommand({ command, choices }: PageData, chosen: readonly Choice[]): string {
  const isChosen = new Set(chosen);
  return applying(
    command,
    wordsFor(choices, (choice) => isChosen.has(choice)),
  );
}

/** A bare `apply` takes every startup action and no other, so it serves where those are all that is ticked. */
export function planCommand(data: PageData, chosen: readonly Choice[]): string {
  const isChosen = new Set(chosen);
  const startup = data.choices.filter(({ isStartup }) => isStartup);
  const leftOut = wordsFor(startup, (choice) => !isChosen.has(choice));
  const naming = namingCommand(data, chosen);
  if (chosen.some(({ isStartup }) => !isStartup) || leftOut.except.length > 0) return naming;
  const bare = applying(data.command, { named: [], except: leftOut.named });
  return leftOut.named.length <= FEW_IDS || bare.length < naming.length ? bare : naming;
}

export function filesOf({ names }: PageData, chosen: readonly Choice[]): string[] {
  return unique(chosen.flatMap(({ writes }) => writes.flatMap(({ files }) => files))).map(
    (index) => names[index] as string,
  );
}

/** What to merge by hand. Files that get the same text share one entry. */
export function snippetsFor(data: PageData, chosen: readonly Choice[]): { files: string[]; text: string }[] {
  const changes = chosen.flatMap(({ writes }) =>
    writes.flatMap(({ change, files }) => files.map((index) => ({ ...change, file: data.names[index] as string }))),
  );
  return [...Map.groupBy(snippetsOf(changes), ({ text }) => text)].map(([text, alike]) => ({
    files: alike.map(({ file }) => file),
    text,
  }));
}
