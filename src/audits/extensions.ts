import type { Evidence } from '../evidence/evidence.ts';
import { isFiltered, transcriptsWith } from '../evidence/history.ts';
import type { Item, ItemKind, Use } from '../evidence/items.ts';
import { count, ranked, sum } from '../support/collections.ts';
import { counted, list, number } from '../support/format.ts';
import { type Audit, type DataOf, type Table, table } from './audit.ts';
import { sessionsWith, tally } from './tally.ts';

function run(_: unknown, { items, history }: Evidence) {
  const describe = (item: Item) => {
    const { name, owner, plugin, shownUses, loadouts } = item;
    const by = (how: Use['how']): number => sum(shownUses, (use) => (use.how === how ? use.count : 0));
    const loadedSessions = sessionsWith(loadouts, history);
    return {
      name,
      owner,
      plugin,
      ...tally(item, history),
      typed: by('typed'),
      preloaded: by('preloaded'),
      loadedSessions,
    };
  };
  /** Under a filter, what shows only outside it is left out. */
  const isShown = ({ shownUses, uses, loadouts }: Item): boolean =>
    !isFiltered(history) ||
    shownUses.length > 0 ||
    uses.length + loadouts.size === 0 ||
    transcriptsWith(history, loadouts).length > 0;
  const rows = (kind: ItemKind) =>
    ranked(
      items.ofKind(kind).filter(isShown).map(describe),
      ({ calls }) => calls,
      ({ name }) => name,
    );
  return { skills: rows('skill'), agents: rows('agent'), servers: rows('server'), plugins: rows('plugin') };
}

type Data = DataOf<typeof run>;

function usageTable(key: keyof Data, caption: string, noun: string): Table<Data> {
  return table({
    caption,
    empty: `No ${noun} is configured or named in a transcript of this period.`,
    rows: (data: Data) => data[key],
    columns: {
      name: ['Name', 'text'],
      owner: ['Owner', 'owner'],
      calls: ['Uses', 'number'],
      ...(key === 'skills'
        ? { typed: ['Typed', 'number'], preloaded: ['Preloaded', 'number'] }
        : { subagentCalls: ['In subagents', 'number'] }),
      transcripts: ['Transcripts', 'number'],
      loadedSessions: ['Sessions loaded', 'number'],
      lastUsed: ['Last used', 'date'],
      trend: ['Trend', 'trend'],
    },
  });
}

export const extensions: Audit<Data> = {
  id: 'extensions',
  question: 'Which skills, agents, servers and plugins get used?',
  run,
  answer({ skills, agents, servers, plugins }) {
    const shares = Object.entries({ skill: skills, 'agent type': agents, 'MCP server': servers, plugin: plugins })
      .filter(([, rows]) => rows.length > 0)
      .map(([noun, rows]) => `${number(count(rows, ({ calls }) => calls > 0))} of ${counted(rows.length, noun)}`);
    return shares.length > 0
      ? `${list(shares)} had a use in this period.`
      : 'None was found in your setup, or is named in a transcript of this period.';
  },
  tables: {
    skills: usageTable('skills', 'Skills', 'skill'),
    agents: usageTable('agents', 'Agent types', 'agent type'),
    servers: usageTable('servers', 'MCP servers', 'MCP server'),
    plugins: usageTable('plugins', 'Plugins', 'plugin'),
  },
};
