import { charsPerToken, parseModel } from '../catalog/models.ts';
import { memoize } from '../support/collections.ts';
import type { Call, Conversation } from './conversation.ts';
import type { Layer } from './layers.ts';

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

/** Collects what tool results cost: by kind, and one by one for the large ones. */
export class ResultTally {
  readonly kinds: ResultKind[] = [];
  readonly large = new Map<string, CarriedResult>();
  private readonly requestsOf = new Map<Call, number>();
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

  /** `requests` are those inside the filter that carried the layer. */
  addCost({ transcriptId }: Conversation, { name, call, tokens }: Layer, usd: number, requests: number): void {
    const kind = this.kindsOf(name)(call?.target ?? null);
    kind.usd += usd;
    if (!call) return;
    if (usd > (kind.dearest?.usd ?? 0)) kind.dearest = { call, usd };
    if (call.largeId === null) return;
    const known = this.large.getOrInsert(call.largeId, { transcriptId, call, tokens, requests: 0, usd: 0 });
    // A fork's copy is the same result, carried further. A layer that was cut in two comes in as two.
    const counted = this.requestsOf.get(call);
    if (counted !== undefined && known.call === call) known.tokens += tokens;
    if (call.shown && known.call !== call) Object.assign(known, { transcriptId, call, tokens });
    known.requests += Math.max(0, requests - (counted ?? 0));
    known.usd += usd;
    this.requestsOf.set(call, Math.max(requests, counted ?? 0));
  }
}
