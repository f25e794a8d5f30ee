import type { Item } from '../history/items.ts';
import type { Loadout } from '../history/loadout.ts';
import { isSwitchedOff, sessionsWith } from '../history/presence.ts';
import type { Transcript } from '../history/transcript.ts';
import { loadedSentence } from '../plan/removals.ts';
import { ranked, sum, unique } from '../support/collections.ts';
import { counted, list, percent } from '../support/format.ts';
import { type Audit, type Context, type DataOf, table } from './audit.ts';
import { tally } from './tally.ts';

export type ToolState = 'used' | 'denied' | 'loaded-unused' | 'deferred' | 'not-offered' | 'unknown';

/** Each tool's newest known schema size. A recorded size beats one from the table, and a session's beats a subagent's. */
function schemaSizes(
  transcripts: readonly Transcript[],
): Map<string, { chars: number; source: 'recorded' | 'table' | null }> {
  const newestFirst = transcripts.toReversed();
  const loadoutsOf = (kind: Transcript['kind']): Loadout[] =>
    unique(newestFirst.filter((transcript) => transcript.kind === kind).map(({ loadout }) => loadout));
  const loadouts = [...loadoutsOf('session'), ...loadoutsOf('run')].sort(
    (a, b) => Number(b.schemas === 'recorded') - Number(a.schemas === 'recorded'),
  );
  const sizes = new Map<string, { chars: number; source: 'recorded' | 'table' | null }>();
  for (const { parts, schemas } of loadouts) {
    for (const { 0: kind, 1: name, 2: chars } of parts)
      if (kind === 'tool' && !sizes.has(name)) sizes.set(name, { chars, source: schemas });
  }
  return sizes;
}

function run(context: Context) {
  const { history, items } = context;
  const { sessions } = history.shown;
  const sizes = schemaSizes(history.transcripts);
  const profiles = unique(sessions.map(context.profileOf));

  function stateOf(item: Item, calls: number): ToolState {
    if (calls > 0) return 'used';
    const everywhere =
      profiles.length > 0 ? profiles : context.installations.map((installation) => installation.everywhere);
    if (everywhere.every((profile) => isSwitchedOff(item, profile))) return 'denied';
    const { presence } = context.presence(item, sessions);
    return presence === 'loaded' ? 'loaded-unused' : presence;
  }

  const tools = items.ofKind('tool').map((item) => {
    const { name, owner, plugin } = item;
    const usage = tally(item, history);
    const state = stateOf(item, usage.calls);
    const loaded = sessionsWith(item.loadoutsInFull, sessions);
    return {
      name,
      ...usage,
      state,
      owner,
      plugin,
      schemaChars: sizes.get(name)?.chars ?? null,
      source: sizes.get(name)?.source ?? null,
      loadedSessions: loaded.sessions,
      evidence: state === 'loaded-unused' ? loadedSentence(loaded, sessions) : null,
    };
  });
  return {
    tools: ranked(
      tools,
      ({ calls, schemaChars }) => (calls > 0 ? calls : -1 / ((schemaChars ?? 0) + 2)),
      ({ name }) => name,
    ),
  };
}

export type Data = DataOf<typeof run>;
export const inState = ({ tools }: Data, state: ToolState): Data['tools'] =>
  tools.filter((tool) => tool.state === state);

export const tools: Audit<Data> = {
  id: 'tools',
  question: 'Which tools get used?',
  run,
  answer(data) {
    const used = inState(data, 'used');
    const calls = sum(used, (tool) => tool.calls);
    const top = used.slice(0, 3);
    if (calls === 0) return 'No tool was called in this period.';
    return `${counted(calls, 'call')} went to ${counted(used.length, 'tool')}; ${list(top.map(({ name }) => name))} took ${percent(sum(top, (tool) => tool.calls) / calls)}.`;
  },
  tables: {
    tools: table({
      caption: 'Every tool',
      empty: 'No tools are known.',
      rows: (data: Data) => data.tools,
      columns: {
        name: ['Tool', 'text'],
        state: ['State', 'text'],
        calls: ['Calls', 'number'],
        transcripts: ['Transcripts', 'number'],
        mainCalls: ['In sessions', 'number'],
        subagentCalls: ['In subagents', 'number'],
        schemaChars: ['Schema chars', 'number'],
        lastUsed: ['Last used', 'date'],
        trend: ['Trend', 'trend'],
      },
    }),
  },
};
