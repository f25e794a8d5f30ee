/** Where money goes. The first seven are what a context is made of, in the order in which a curve stacks them. */
export const SOURCES = [
  'startup',
  'summaries',
  'prompts',
  'injected',
  'results',
  'replies',
  'unexplained',
  'rebuilds',
  'output',
  'side-requests',
] as const;
export type Source = (typeof SOURCES)[number];

export const LAYER_SOURCES: readonly Source[] = SOURCES.slice(0, SOURCES.indexOf('rebuilds'));

/** A source's place in a row of figures by source. */
export const COLUMN = Object.fromEntries(SOURCES.map((source, index) => [source, index])) as Record<Source, number>;

export const SOURCE_LABELS: Record<Source, string> = {
  startup: 'Startup',
  summaries: 'Summaries',
  prompts: 'Prompts',
  injected: 'Injected text',
  results: 'Tool results',
  replies: 'Earlier replies',
  unexplained: 'Unexplained',
  rebuilds: 'Cache rebuilds',
  output: 'Output',
  'side-requests': 'Side requests',
};
