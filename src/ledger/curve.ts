import { maxBy, ranked, unique } from '../support/collections.ts';
import type { Account } from './account.ts';
import { BySource } from './by-source.ts';
import type { Conversation } from './conversation.ts';
import type { Layer } from './layers.ts';
import type { PricedRequest } from './priced-request.ts';
import { isSizeable, type RebuildCause } from './rebuilds.ts';
import { LAYER_SOURCES, type Source } from './sources.ts';

/** A conversation's context, request by request. Requests are numbered from 1 among those inside the filter. */
export interface Curve {
  /** Those that are drawn: all of a short conversation's, and a choice of a long one's that keeps its peaks. */
  requests: number[];
  series: { source: Source; tokens: number[] }[];
  /** Each is the first request after one. */
  compactions: number[];
  rebuilds: { request: number; cause: RebuildCause; tokens: number; usd: number | null }[];
}

const MOST = { stretches: 100, sharpCompactions: 20, rebuilds: 30 };

/** The fullest request of each stretch, both ends, and both sides of a compaction, so that its drop stays upright. */
function thinned(contexts: readonly number[], compactions: readonly number[]): number[] {
  const all = contexts.map((_, index) => index + 1);
  const length = Math.ceil(all.length / MOST.stretches);
  const peaks = all
    .filter((request) => (request - 1) % length === 0)
    .map((start) => maxBy(all.slice(start - 1, start - 1 + length), (request) => contexts[request - 1] ?? 0) ?? start);
  const drops = compactions.length > MOST.sharpCompactions ? [] : compactions.flatMap((after) => [after - 1, after]);
  return unique([1, ...peaks, ...drops, all.length])
    .filter((request) => request >= 1 && request <= all.length)
    .sort((a, b) => a - b);
}

/** The number of each request inside the filter, by its index in the conversation. */
export function numbering({ requests }: Conversation): Map<number, number> {
  const shown = requests.flatMap((request, index) => (request.shown ? index : []));
  return new Map(shown.map((index, place) => [index, place + 1]));
}

export function curveOf({ conversation, rebuilds }: Account, layers: readonly Layer[]): Curve {
  const numbers = numbering(conversation);
  const indexes = [...numbers.keys()];
  const shown = indexes.map((index) => conversation.requests[index] as PricedRequest);
  const compactions = shown.flatMap(({ compacted }, place) => (compacted ? place + 1 : []));
  const requests = thinned(
    shown.map(({ context }) => context),
    compactions,
  );
  const stacks = BySource.ofLayers(layers, conversation.requests.length);
  const series = LAYER_SOURCES.map((source) => ({
    source,
    tokens: requests.map((request) => Math.round(Math.abs(stacks.get(indexes[request - 1] as number, source)))),
  }));
  const largest = ranked(
    rebuilds.filter((rebuild) => rebuild.request.shown && isSizeable(rebuild)),
    ({ tokens }) => tokens,
    () => '',
  ).slice(0, MOST.rebuilds);
  return {
    requests,
    series: series.filter(({ tokens }) => tokens.some(Boolean)),
    compactions,
    rebuilds: largest
      .map(({ index, cause, tokens, usd }) => ({ request: numbers.get(index) as number, cause, tokens, usd }))
      .sort((a, b) => a.request - b.request),
  };
}
