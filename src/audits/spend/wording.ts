import { UNNAMED } from '../../ledger/layers.ts';
import type { Source } from '../../ledger/sources.ts';
import { percent, usd } from '../../support/format.ts';

export const NO_REQUESTS = 'No request was made in this period.';
export const UNPRICED = 'No request of this period was made on a model with a known price.';

/** Advice that no action carries out is worth a line from this share of the period's spend. */
const WORTH_TELLING = 0.01;

export function isWorthTelling(savedUsd: number | null, spentUsd: number | null): savedUsd is number {
  return savedUsd !== null && spentUsd !== null && savedUsd > spentUsd * WORTH_TELLING;
}

/** Each source as the object of "went to". */
export const SOURCE_PHRASES: Record<Source, string> = {
  startup: 'the startup context',
  summaries: 'compaction summaries',
  prompts: 'prompts',
  injected: 'injected text',
  results: 'tool results',
  replies: 'sending earlier replies again',
  unexplained: 'context that no row explains',
  rebuilds: 'rebuilding the cache',
  output: 'generating replies',
  'side-requests': 'side requests',
};

/** What one name within a source stands for. */
export function describeEntry({ source, name }: { source: Source; name: string }): string {
  if (name === UNNAMED) return source === 'results' ? 'results of unknown calls' : SOURCE_PHRASES[source];
  if (source === 'results') return `${name} results`;
  if (source === 'replies')
    return name === 'text' || name === 'thinking' ? `Claude’s ${name}` : `the arguments of ${name} calls`;
  return source === 'injected' ? name : SOURCE_PHRASES[source];
}

export function withShare(amount: number, whole: number): string {
  return `${usd(amount)} (${percent(amount / whole)})`;
}

export const sessionAnchor = (session: string): string => `session-${session}`;
