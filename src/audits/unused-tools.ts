import { BUILT_IN_TOOLS, isMcpTool } from '../catalog/tools.ts';
import { count, sum } from '../support/collections.ts';
import { counted, list } from '../support/format.ts';
import { type Audit, table } from './audit.ts';
import { type Data, inState, tools } from './tools.ts';

/** A second question about the rows of `tools`. */
export const unusedTools: Audit<Data> = {
  id: 'unused-tools',
  question: 'What is always loaded and never used?',
  gathers: tools.gathers,
  run: tools.run,
  answer(data) {
    const unused = inState(data, 'loaded-unused');
    const mcpTools = count(unused, ({ name }) => isMcpTool(name));
    const names = [
      ...unused.filter(({ name }) => !isMcpTool(name)).map(({ name }) => name),
      ...(mcpTools > 0 ? [counted(mcpTools, 'MCP tool')] : []),
    ];
    const usedOutside = unused.filter(({ lastUsed }) => lastUsed !== null).map(({ name }) => name);
    const caution = usedOutside.length > 0 ? ` ${list(usedOutside)} had calls outside this filter.` : '';
    if (unused.length > 0)
      return `${list(names, 6)}: ${counted(
        sum(unused, ({ schemaChars }) => schemaChars),
        'character',
      )} of schema, sent with every request of the sessions that loaded ${unused.length > 1 ? 'them' : 'it'}.${caution}`;
    if (inState(data, 'unknown').length > 0 || data.tools.every(({ loadedSessions }) => loadedSessions === 0))
      return 'It cannot be told: the transcripts of this period do not record which tools were loaded.';
    const off = inState(data, 'denied').filter(({ loadedSessions }) => loadedSessions > 0);
    return off.length > 0
      ? `Nothing more: your settings now switch off ${list(off.map(({ name }) => name))}, which went unused.`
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
