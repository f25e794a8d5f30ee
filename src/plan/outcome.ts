export type Verdict = 'worked' | 'hurt' | 'no effect' | 'too early';

/** What later conversations show of an applied action. */
export interface Outcome {
  verdict: Verdict;
  /** How many of them it rests on. */
  samples: number;
  /** A first request before and after, where that is what it changes. */
  beforeTokens: number | null;
  afterTokens: number | null;
  /** Calls of what it took away. */
  attempts: number;
  /** How it hurt. Private names are `quoted`. */
  harm: string | null;
}

export const TOO_EARLY: Outcome = {
  verdict: 'too early',
  samples: 0,
  beforeTokens: null,
  afterTokens: null,
  attempts: 0,
  harm: null,
};
