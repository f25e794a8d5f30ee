import type { Model } from '../catalog/models.ts';
import type { Inquiry } from '../evidence/evidence.ts';
import type { Item } from '../evidence/items.ts';
import type { Run } from '../evidence/runs.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { Edit } from '../setup/edit.ts';
import type { Installation } from '../setup/inventory.ts';
import { type Action, type Change, decisionOf } from './action.ts';
import type { Destinations } from './destinations.ts';
import type { Shortfall } from './enough-history.ts';
import type { Outcome } from './outcome.ts';
import type { Cuts } from './predict.ts';
import type { Hold } from './removal/holds.ts';

/** An action, with what the plan needs to replay it together with the others. */
export interface Proposal {
  action: Action;
  /** Whether it would have changed this conversation. */
  reaches: (transcript: Transcript) => boolean;
  /** What a startup action switches off. */
  item?: Item;
  /** The parts that it takes out of a subagent's requests. */
  cuts?: Cuts;
  /** The model that it moves a run to. */
  movesTo?: Model;
  /** The window that it sets. */
  compactWindow?: number;
  /** Set while only more history is missing. It is then applied by its id alone. */
  lacks?: Shortfall;
}

/** Something that is loaded and unused, and gets no action. */
export interface Held {
  item: Item;
  reason: Hold;
  evidence: string;
}

/** A saving on subagents that no action here can make, and what stands in the way. */
export interface ModelNote {
  agentType: string;
  leaks: number;
  /** Over the period shown, on Sonnet. */
  savedUsd: number | null;
  reason: 'ignores-default' | 'plugin-inherits' | 'old-client' | 'forced';
}

export interface Advice {
  proposals: Proposal[];
  held?: Held[];
  modelNotes?: ModelNote[];
}

/** What a kind decides from, for one config folder. */
export interface Planning {
  evidence: Inquiry;
  installation: Installation;
  destinations: Destinations;
  /** Its subagent runs, and today's client version. */
  runs: Run[];
  version: string | null;
  /** What the kinds before this one have proposed. */
  earlier: readonly Proposal[];
  /** Whether the user has turned this change down, in any file or in its own. */
  isKeptAnywhere: (change: Pick<Change, 'kind' | 'target'>) => boolean;
  isKept: (change: Pick<Change, 'kind' | 'target' | 'file'>) => boolean;
}

/** An applied action, and the conversations in its reach, oldest first. */
export interface Applied {
  action: Action;
  before: Transcript[];
  after: Transcript[];
  isAfter: (transcript: Transcript) => boolean;
}

/** One kind of action: when it is proposed, what it saves, loses and writes, and how it is followed up. */
export interface ActionKind {
  name: string;
  /** A bare `apply` takes it. Any other needs its id. */
  isStartup: boolean;
  title(target: string): string;
  /** `model` is the one that the user chose for model actions. */
  edit(change: Change, model: string): Edit;
  propose(planning: Planning): Advice | Promise<Advice>;
  followUp(applied: Applied, evidence: Inquiry): Outcome | Promise<Outcome>;
}

/** An action whose savings are unknown until they are given. It gets its id once the whole plan is known. */
export function newAction(
  { installation }: Planning,
  fields: Change & Pick<Action, 'project' | 'evidence' | 'loses' | 'basis'> & Partial<Action>,
): Action {
  const { kind, target } = fields;
  return {
    id: '',
    decision: decisionOf({ kind, target }),
    configDir: installation.configDir,
    isFrontmatter: fields.file.endsWith('.md'),
    savedChars: null,
    savedTokens: null,
    savedUsd: null,
    savedShare: null,
    savedUsdWithHaiku: null,
    ...fields,
  };
}
