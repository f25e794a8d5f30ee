import { BUILT_IN_TOOLS, isMcpTool } from '../catalog/tools.ts';
import { count, ranked, sum, unique } from '../collections.ts';
import { counted, list, percent } from '../format.ts';
import type { Item } from '../history/items.ts';
import type { Loadout } from '../history/loadout.ts';
import { isSwitchedOff } from '../history/presence.ts';
import type { Transcript } from '../history/transcript.ts';
import { loadedSentence } from '../plan/removals.ts';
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
    for (const [kind, name, chars] of parts)
      if (kind === 'tool' && !sizes.has(name)) sizes.set(name, { chars, source: schemas });
  }
  return sizes;
}

function run(context: Context) {
  const { history, items } = context;
  const { sessions } = history.shown;
  const sizes = schemaSizes(history.transcripts);
  const profiles = [...new Set(sessions.map(context.profileOf))];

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
    const loaded =
      item.loadoutsInFull.size > 0 ? sessions.filter(({ loadout }) => item.loadoutsInFull.has(loadout)) : [];
    return {
      name,
      ...usage,
      state,
      owner,
      plugin,
      schemaChars: sizes.get(name)?.chars ?? null,
      source: sizes.get(name)?.source ?? null,
      loadedSessions: loaded.length,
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

type Data = DataOf<typeof run>;
const inState = ({ tools }: Data, state: ToolState): Data['tools'] => tools.filter((tool) => tool.state === state);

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

/** The second question about the same rows. */
export const unusedTools: Audit<Data> = {
  id: 'unused-tools',
  question: 'What is always loaded and never used?',
  run,
  answer(data) {
    const unused = inState(data, 'loaded-unused');
    const mcpTools = count(unused, ({ name }) => isMcpTool(name));
    const names = [
      ...unused.filter(({ name }) => !isMcpTool(name)).map(({ name }) => name),
      ...(mcpTools > 0 ? [counted(mcpTools, 'MCP tool')] : []),
    ];
    if (unused.length > 0)
      return `${list(names, 6)}: ${counted(
        sum(unused, ({ schemaChars }) => schemaChars),
        'character',
      )} of schema went out with every request, and no call came back.`;
    return inState(data, 'unknown').length > 0
      ? 'These transcripts do not record which tools were loaded, so it cannot be told.'
      : 'Nothing: every tool whose schema is sent has been called.';
  },
  tables: {
    unusedTools: table({
      caption: 'Loaded and never called',
      empty: 'No tool is known to be loaded and unused.',
      rows: (data: Data) => inState(data, 'loaded-unused'),
      columns: {
        name: ['Tool', 'text'],
        owner: ['Owner', 'owner'],
        schemaChars: ['Schema chars', 'number'],
        source: ['Size from', 'text'],
        evidence: ['Evidence', 'prose'],
      },
    }),
    protectedTools: table({
      caption: 'Tools that must not be denied',
      empty: 'None.',
      rows: () =>
        [...BUILT_IN_TOOLS].flatMap(([name, tool]) => (tool.protected ? [{ name, reason: tool.protected }] : [])),
      columns: { name: ['Tool', 'text'], reason: ['Why', 'prose'] },
    }),
  },
};
