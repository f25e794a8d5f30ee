import { about, counted } from '../support/format.ts';
import { type Audit, table } from './audit.ts';
import { heaviest, PART_COLUMNS } from './startup/parts.ts';
import { type Data, startup, withKnownSaving } from './startup.ts';

const NO_STARTS = 'No subagent made a fresh first request in this period.';

/** A second question about the data of `startup`. */
export const subagentStartup: Audit<Data> = {
  id: 'subagent-startup',
  question: 'What does each type of subagent load?',
  gathers: startup.gathers,
  run: startup.run,
  answer: ({ subagentStartup: [commonest] }) =>
    commonest
      ? `${commonest.agentType} starts at about ${about(commonest.medianTokens ?? commonest.tokens)} tokens, at the median of ${counted(commonest.samples, 'recorded run')}.`
      : NO_STARTS,
  tables: {
    subagentStartup: table({
      caption: 'First request per subagent type',
      empty: NO_STARTS,
      rows: (data: Data) => data.subagentStartup.map(withKnownSaving),
      columns: {
        agentType: ['Agent type', 'text'],
        tokens: ['Recent, tokens', 'number'],
        medianTokens: ['Median', 'number'],
        samples: ['Runs', 'number'],
        savedTokens: ['Startup actions save', 'number'],
        model: ['Model', 'text'],
      },
    }),
    subagentStartupParts: table({
      caption: 'Parts of the first request, heaviest first',
      empty: NO_STARTS,
      rows: (data: Data) =>
        data.subagentStartup.flatMap((request) =>
          heaviest(request).map((part) => ({ agentType: request.agentType, ...part })),
        ),
      columns: { agentType: ['Agent type', 'text'], ...PART_COLUMNS },
    }),
  },
};
