import { charsPerToken, parseModel } from '../catalog/models.ts';
import { workOf } from '../catalog/tools.ts';
import { resultSizes } from '../gather/result-sizes.ts';
import { addTo, count, percentiles, ranked, sum } from '../support/collections.ts';
import { about, counted, number, percent } from '../support/format.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const gathers = { resultSizes };
type Sizes = Gathered<typeof gathers>['resultSizes'];

const HUGE_TOKENS = 25_000;
const MIN_HUGE_FOR_FINDING = 5;

/** The estimated tokens of each result, by the name that `nameOf` gives its call. */
function summarize(groups: Sizes, nameOf: (group: Sizes[number]) => string | null) {
  const sizesByName = new Map<string, number[]>();
  for (const group of groups) {
    const name = nameOf(group);
    const rate = charsPerToken(parseModel(group.model)).prose;
    if (name !== null) for (const chars of group.chars) addTo(sizesByName, name, Math.round(chars / rate));
  }
  const rows = [...sizesByName].map(([name, sizes]) => {
    const [p50Tokens = null, p95Tokens = null, maxTokens = null] = percentiles(sizes, 0.5, 0.95, 1);
    const tokens = sum(sizes, (size) => size);
    return {
      name,
      results: sizes.length,
      tokens,
      p50Tokens,
      p95Tokens,
      maxTokens,
      huge: count(sizes, (size) => size > HUGE_TOKENS),
    };
  });
  return ranked(
    rows,
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
}

function run({ resultSizes: context }: Gathered<typeof gathers>) {
  return {
    heavyResults: summarize(context, ({ tool }) => tool),
    heavyPrograms: summarize(context, ({ tool, target }) =>
      workOf(tool) === 'shell' ? (target ?? '(unknown)') : null,
    ),
  };
}

type Data = DataOf<typeof run>;

const resultsTable = (key: keyof Data, caption: string, heading: string, empty: string) =>
  table({
    caption,
    empty,
    rows: (data: Data) => data[key],
    columns: {
      name: [heading, 'text'],
      results: ['Results', 'number'],
      tokens: ['Tokens, est.', 'number'],
      p50Tokens: ['p50', 'number'],
      p95Tokens: ['p95', 'number'],
      maxTokens: ['Largest', 'number'],
      huge: [`Above ${number(HUGE_TOKENS)}`, 'number'],
    },
  });

export const heavyResults: Audit<Data> = {
  id: 'heavy-results',
  question: 'Which results fill the context?',
  gathers,
  run,
  answer({ heavyResults: rows }) {
    const tokens = sum(rows, (row) => row.tokens);
    if (!rows[0] || tokens === 0) return 'No tool returned any text in this period.';
    return `Results added about ${about(tokens)} tokens, ${percent(rows[0].tokens / tokens)} of them from ${rows[0].name}; ${counted(
      sum(rows, ({ huge }) => huge),
      'result was',
      'results were',
    )} above ${number(HUGE_TOKENS)} tokens.`;
  },
  findings: (data) =>
    data.heavyResults
      .filter(({ huge, results }) => huge >= MIN_HUGE_FOR_FINDING && huge >= results / 100)
      .map(
        ({ name, huge, maxTokens }): Finding => ({
          title: `${name} returns very large results`,
          evidence: `up to ${about(maxTokens ?? 0)} tokens, carried by every later request`,
          unit: 'times',
          value: huge,
          impact: counted(huge, 'huge result'),
          advice: 'Ask in CLAUDE.md for narrower calls, or have a subagent read the result and report back.',
        }),
      ),
  tables: {
    heavyResults: resultsTable('heavyResults', 'Results by tool', 'Tool', 'No tool returned a result.'),
    heavyPrograms: resultsTable(
      'heavyPrograms',
      'Shell results by program',
      'Program',
      'No shell command returned a result.',
    ),
  },
};
