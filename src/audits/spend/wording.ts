import { UNNAMED } from '../../ledger/layers.ts';
import type { Source } from '../../ledger/sources.ts';

export const NO_REQUESTS = 'No request was made in this period.';
export const UNPRICED = 'No request of this period was made on a model with a known price.';

/** Advice that no action carries out is worth a line only above this share of the period's spend. */
export function isWorthTelling(share: number | null): boolean {
  return share !== null && share > 0.01;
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

const isWords = (name: string): boolean => name === 'text' || name === 'thinking';

/** What one name within a source stands for. */
export function describeEntry({ source, name }: { source: Source; name: string }): string {
  if (name === UNNAMED) return source === 'results' ? 'results of unknown calls' : SOURCE_PHRASES[source];
  if (source === 'results') return `${name} results`;
  if (source === 'replies') return isWords(name) ? `Claude’s ${name}` : `the arguments of ${name} calls`;
  return source === 'injected' ? name : SOURCE_PHRASES[source];
}

/** What one layer of a context is. */
export function describeAddition({
  source,
  name,
  target,
}: {
  source: Source;
  name: string;
  target: string | null;
}): string {
  const call = target === null ? name : `${name} (${target})`;
  if (source === 'results' && name !== UNNAMED) return `the result of ${call}`;
  if (source === 'prompts') return 'a prompt';
  if (source === 'injected') return `injected ${name}`;
  if (source !== 'replies') return describeEntry({ source, name });
  return name === UNNAMED ? 'a reply' : isWords(name) ? `Claude’s ${name}` : `the arguments of ${call}`;
}

export const sessionAnchor = (session: string): string => `session-${session}`;
