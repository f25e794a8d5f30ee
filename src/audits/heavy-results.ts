import { charsPerToken } from '../catalog/models.ts';
import { workOf } from '../catalog/tools.ts';
import { count, percentiles, ranked, sum } from '../collections.ts';
import { about, counted, number, percent } from '../format.ts';
import { type Audit, type Context, type DataOf, type Finding, table } from './audit.ts';

const HUGE_TOKENS = 25_000;
const MIN_HUGE_FOR_FINDING = 5;

function summarize(sizesByName: Map<string, number[]>) {
  const rows = [...sizesByName]
    .filter(([, sizes]) => sizes.length > 0)
    .map(([name, sizes]) => {
      const [p50Tokens = null, p95Tokens = null, maxTokens = null] = percentiles(sizes, 0.5, 0.95, 1);
      return {
        name,
        results: sizes.length,
        tokens: sum(sizes, (size) => size),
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

function run({ history }: Context) {
  const byTool = new Map<string, number[]>();
  const byProgram = new Map<string, number[]>();
  const sizesIn = (groups: Map<string, number[]>, name: string): number[] =>
    groups.get(name) ?? (groups.set(name, []).get(name) as number[]);
  for (const { model, shownCalls } of history.shown.transcripts) {
    const rate = charsPerToken(model).prose;
    for (const { tool, target, resultChars } of shownCalls) {
      const lists = [
        sizesIn(byTool, tool),
        ...(workOf(tool) === 'shell' ? [sizesIn(byProgram, target ?? '(unknown)')] : []),
      ];
      for (const sizes of lists) for (const chars of resultChars) sizes.push(Math.round(chars / rate));
    }
  }
  return { heavyResults: summarize(byTool), heavyPrograms: summarize(byProgram) };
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
          unit: 'faults',
          value: 0,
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
