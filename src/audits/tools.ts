import { availabilityOf } from '../evidence/availability.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Item } from '../evidence/items.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import { isSchema, type Loadout, type Transcript } from '../evidence/transcript.ts';
import { loadedUnused } from '../gather/loaded-unused.ts';
import { loadedSentence } from '../plan/removal/propose.ts';
import { compareText, sum, unique } from '../support/collections.ts';
import { counted, list, percent } from '../support/format.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';
import { sessionsWith, tally } from './tally.ts';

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
    for (const { name, chars } of parts.filter(isSchema))
      if (!sizes.has(name)) sizes.set(name, { chars, source: schemas ?? 'recorded' });
  }
  return sizes;
}

const gathers = { loadedUnused };

function run(gathered: Gathered<typeof gathers>, context: Evidence) {
  const idle = new Map(gathered.loadedUnused.map((row) => [row.name, row]));
  const { history, items } = context;
  const { sessions } = history.shown;
  const sizes = schemaSizes(history.transcripts.filter(context.isOrdinary));
  const profiles = unique(sessions.map(context.profileOf));

  function stateOf(item: Item, calls: number): ToolState {
    if (calls > 0) return 'used';
    const everywhere =
      profiles.length > 0 ? profiles : context.installations.map((installation) => installation.everywhere);
    if (everywhere.every((profile) => isSwitchedOff(item, profile))) return 'denied';
    const { availability } = availabilityOf(context, item, sessions);
    return availability === 'loaded' ? 'loaded-unused' : availability;
  }

  const tools = items.ofKind('tool').map((item) => {
    const { name, owner, plugin } = item;
    const usage = tally(item, history);
    const state = stateOf(item, usage.calls);
    const loaded = state === 'loaded-unused' ? idle.get(name) : undefined;
    return {
      name,
      ...usage,
      state,
      owner,
      plugin,
      schemaChars: sizes.get(name)?.chars ?? null,
      source: sizes.get(name)?.source ?? null,
      loadedSessions: sessionsWith(item.loadoutsInFull, history),
      evidence: loaded ? loadedSentence(loaded, sessions.length) : null,
    };
  });
  return {
    tools: tools.sort(
      (a, b) => b.calls - a.calls || (b.schemaChars ?? 0) - (a.schemaChars ?? 0) || compareText(a.name, b.name),
    ),
  };
}

export type Data = DataOf<typeof run>;
export const inState = ({ tools }: Data, state: ToolState): Data['tools'] =>
  tools.filter((tool) => tool.state === state);

export const tools: Audit<Data> = {
  id: 'tools',
  question: 'Which tools get used?',
  gathers,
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
