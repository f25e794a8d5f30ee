import type { Edit } from '../setup/edit.ts';
import { memoize } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { UsageError } from '../support/errors.ts';
import { baseName, list } from '../support/format.ts';
import { realPathOf } from '../support/write-whole.ts';

export const DEFAULT_MODEL = 'sonnet';

/** Enough to say what an action writes. */
export interface Change {
  kind: string;
  target: string;
  file: string;
  /** For `deny-tool`: the feature has a switch of its own, which saves more than a deny rule. */
  bySwitch?: boolean;
  /** The list of an agent's file that it sets or mends. */
  tools?: string[];
  /** For `fix-setting`. */
  mend?: Edit;
}

export interface Action extends Change {
  /** How a user names it, and all the actions that make the same change in other projects. */
  id: string;
  decision: string;
  configDir: string;
  /** Its file is an agent's or a rule's, and no settings file. */
  isFrontmatter: boolean;
  /** Null for an action that holds in every project. */
  project: string | null;
  /** Private names in these two stand in `quoted` marks, which is how `--redact` finds them. */
  evidence: string;
  loses: string;
  /** Per request that it reaches, applied alone. Null for an action that does not shrink the startup. */
  savedChars: number | null;
  savedTokens: number | null;
  /** Applied alone, over the period shown, at list price; and as a share of what the conversations in its reach cost. */
  savedUsd: number | null;
  savedShare: number | null;
  /** For a model action: the same with Haiku in place of Sonnet. */
  savedUsdWithHaiku: number | null;
  /** For `compact-window`: what each window would do against the one in force, and what a client update alone would save. */
  windows?: { window: number; compactsAt: number; savedUsd: number; addedCompactions: number }[];
  savedUsdByUpdate?: number;
  /** Measured sizes at the prices that were paid, or a replay that assumes the same work. */
  basis: 'measured' | 'modelled';
}

const realFile = memoize(realPathOf);

/** What makes two actions the same one: in a plan, among those kept, and among those applied. */
export function identityOf({ kind, target, file }: Pick<Change, 'kind' | 'target' | 'file'>): string {
  return `${kind}\0${target}\0${realFile(file)}`;
}

const shellSafe = (id: string): string => id.replace(/[^\w@:./-]/g, '_');

export function decisionOf({ kind, target }: Pick<Change, 'kind' | 'target'>): string {
  const plain = `${kind}:${target}`;
  return shellSafe(plain) === plain ? plain : `${shellSafe(plain)}-${digest(target).slice(0, 4)}`;
}

/** Gives each action a readable id that needs no quoting in a shell. Those that would clash get a mark of their own. */
export function assignIds(actions: readonly Action[]): void {
  const plain = ({ kind, target, project }: Action): string =>
    `${kind}:${target}${project === null ? '' : `/${baseName(project)}`}`;
  for (const [id, group] of Map.groupBy(actions, (action) => shellSafe(plain(action)))) {
    for (const action of group) {
      const isClear = group.length === 1 && id === plain(action);
      action.id = isClear ? id : `${id}-${digest(`${action.target} ${action.file}`).slice(0, 4)}`;
      // Two agents' files are two decisions, even under one name.
      if (action.isFrontmatter) action.decision = action.id;
    }
  }
}

type Named = Pick<Action, 'id' | 'kind' | 'target'> & { decision?: string };

/** The words that stand for an action: its id, its decision and its kind. */
export function namesOf(action: Named): string[] {
  return [action.id, action.decision ?? decisionOf(action), action.kind];
}

/** The actions that the words of a command line stand for, in their own order. Each word must stand for one. */
export function selectActions<Found extends Named>(
  actions: readonly Found[],
  words: readonly string[],
  source = 'The plan',
): Found[] {
  const wanted = new Set(words);
  const found = actions.filter((action) => namesOf(action).some((name) => wanted.has(name)));
  const matched = new Set(found.flatMap(namesOf));
  const unknown = words.find((word) => !matched.has(word));
  if (unknown === undefined) return found;
  const known = [...new Set(actions.map((action) => namesOf(action)[1] ?? ''))];
  throw new UsageError(
    `${source} has no action ${unknown}. ${known.length > 0 ? `Its actions are ${list(known, 60)}.` : 'It has none at present.'}`,
  );
}
