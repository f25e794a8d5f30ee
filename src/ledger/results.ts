import { charsPerToken, parseModel } from '../catalog/models.ts';
import { memoize } from '../support/collections.ts';
import type { Call, Conversation } from './conversation.ts';
import { type Layer, resultSize } from './layers.ts';

/** The results of one tool, aimed at one program, server, skill or agent. */
export interface ResultKind {
  tool: string;
  target: string | null;
  /** The estimated tokens of each result's text. */
  sizes: number[];
  usd: number;
  dearest: { call: Call; usd: number } | null;
}

/** One large result, and what it cost to carry. */
export interface CarriedResult {
  transcriptId: number;
  call: Call;
  tokens: number;
  /** The requests that carried it. */
  requests: number;
  usd: number;
}

/** A smaller result is known only by its kind. No output cap can be set below this either. */
const LARGE_RESULT_CHARS = 4000;

/** Collects what tool results cost: by kind, and one by one for the large ones. */
export class ResultTally {
  readonly kinds: ResultKind[] = [];
  readonly large = new Map<Call, CarriedResult>();
  private readonly kindsOf = memoize((tool: string) =>
    memoize((target: string | null) => {
      const kind: ResultKind = { tool, target, sizes: [], usd: 0, dearest: null };
      this.kinds.push(kind);
      return kind;
    }),
  );

  addSizes({ requests }: Conversation, calls: readonly Call[]): void {
    const { prose } = charsPerToken(requests[0]?.model ?? parseModel(null));
    for (const { shown, tool, target, resultChars } of calls)
      if (shown && resultChars !== null) this.kindsOf(tool)(target).sizes.push(Math.round(resultChars / prose));
  }

  addCost({ transcriptId }: Conversation, { name, call, tokens, from, until }: Layer, usd: number): void {
    const kind = this.kindsOf(name)(call?.target ?? null);
    kind.usd += usd;
    if (!call) return;
    if (usd > (kind.dearest?.usd ?? 0)) kind.dearest = { call, usd };
    if (resultSize(call) < LARGE_RESULT_CHARS) return;
    const known = this.large.get(call) ?? { transcriptId, call, tokens: 0, requests: 0, usd: 0 };
    this.large.set(call, known);
    known.tokens += tokens;
    known.requests = Math.max(known.requests, until - from);
    known.usd += usd;
  }
}
