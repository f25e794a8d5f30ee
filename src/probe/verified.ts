import type { Action } from '../plan/action.ts';

interface Change<Value> {
  before: Value;
  after: Value;
}

/** What the client showed of one action. */
export interface Verified extends Pick<Action, 'id' | 'kind' | 'target'> {
  /** Per request. Null for an action that is not about the size of one. */
  predictedChars: number | null;
  /** The prediction rests on a run whose schemas were not recorded. */
  isLowerBound?: boolean;
  measuredChars: number | null;
  measurable: boolean;
  /** Why it is not. */
  reason?: string;
  /** A subagent's second request, without the action and with it. */
  subagent?: { type: string; project: string; chars: Change<number>; model: Change<string>; tools: string[] };
  /** Sizes of context. Null where the client had not compacted by `triedUpTo`. */
  compaction?: Change<number | null> & { predicted: number; triedUpTo: number };
}

export function verified({ id, kind, target }: Action, found: Partial<Verified>): Verified {
  return { id, kind, target, predictedChars: null, measuredChars: null, measurable: !found.reason, ...found };
}
