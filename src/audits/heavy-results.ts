import { isMcpTool, workOf } from '../catalog/tools.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { ledger } from '../evidence/ledger.ts';
import { type Files, transcriptFiles } from '../gather/transcript-files.ts';
import type { Call } from '../ledger/conversation.ts';
import { resultSize, UNNAMED } from '../ledger/layers.ts';
import type { CarriedResult, ResultKind } from '../ledger/results.ts';
import { concatAll, maxBy, percentiles, ranked, ratio, sum } from '../support/collections.ts';
import { about, counted, number, percent, usd } from '../support/format.ts';
import { priceImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';
import { remedyFor } from './spend/result-remedies.ts';
import { isWorthTelling } from './spend/wording.ts';

const DEAREST_RESULTS = 20;
const ANY_MCP_TOOL = 'mcp__';

const gathers = { ledger, transcriptFiles };

function locationOf(call: Call | undefined, files: Files) {
  return { ...files.withId(call?.fileId), line: call?.line ?? null };
}

function byName(kinds: readonly ResultKind[], files: Files, nameOf: (kind: ResultKind) => string | null) {
  const rows = [...Map.groupBy(kinds, nameOf)].flatMap(([name, own]) => {
    if (name === null) return [];
    const sizes = concatAll(own, (kind) => kind.sizes);
    const [p50Tokens = null, p95Tokens = null, maxTokens = null] = percentiles(sizes, 0.5, 0.95, 1);
    const dearest = maxBy(own, (kind) => kind.dearest?.usd ?? 0) as ResultKind;
    return {
      name,
      tool: dearest.tool,
      results: sizes.length,
      tokens: sum(sizes, (size) => size),
      p50Tokens,
      p95Tokens,
      maxTokens,
      // None where no priced request carried one, or where their sizes were never recorded.
      usd: sum(own, (kind) => kind.usd) || null,
      ...locationOf(dearest.dearest?.call, files),
    };
  });
  const bySize = ranked(
    rows,
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
  return bySize.sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0));
}

/** What each remedy would have spared, where today's settings do not apply it already. */
function oversized({ ledger: books, transcriptFiles: files }: Gathered<typeof gathers>, evidence: Evidence) {
  function isOversized({ call, transcriptId }: CarriedResult): boolean {
    const { capChars, isInForce } = remedyFor(call.tool);
    const transcript = evidence.history.byId.get(transcriptId);
    return (call.resultChars ?? 0) > capChars && !(transcript && isInForce?.(evidence.profileOf(transcript).settings));
  }
  const spared = ({ call, usd: carried }: CarriedResult): number =>
    (carried * ((call.resultChars ?? 0) - remedyFor(call.tool).leftChars)) / resultSize(call);
  const byTool = Map.groupBy(books.largeResults.filter(isOversized), ({ call: { tool } }) =>
    isMcpTool(tool) ? ANY_MCP_TOOL : tool,
  );
  return [...byTool.values()].map((own) => {
    const { call } = maxBy(own, spared) as CarriedResult;
    const savedUsd = sum(own, spared);
    return {
      tool: call.tool,
      results: own.length,
      requests: Math.round(sum(own, ({ requests }) => requests) / own.length),
      savedUsd,
      share: ratio(savedUsd, books.usd ?? 0),
      ...locationOf(call, files),
    };
  });
}

function run(gathered: Gathered<typeof gathers>, evidence: Evidence) {
  const { ledger: books, transcriptFiles: files } = gathered;
  const kindsBy = (nameOf: (kind: ResultKind) => string | null) => byName(books.resultKinds, files, nameOf);
  return {
    heavyResults: kindsBy(({ tool }) => tool),
    heavyPrograms: kindsBy(({ tool, target }) => (workOf(tool) === 'shell' ? (target ?? UNNAMED) : null)),
    heavyServers: kindsBy(({ tool }) => (isMcpTool(tool) ? (evidence.items.findServerOf(tool)?.name ?? tool) : null)),
    dearestResults: books.largeResults
      .toSorted((a, b) => b.usd - a.usd)
      .slice(0, DEAREST_RESULTS)
      .map(({ call, tokens, requests, usd: carried }) => ({
        tool: call.tool,
        target: call.target,
        tokens: Math.round(tokens),
        requests,
        usd: carried,
        ...locationOf(call, files),
      })),
    oversizedResults: ranked(
      oversized(gathered, evidence),
      ({ savedUsd }) => savedUsd,
      ({ tool }) => tool,
    ),
  };
}

type Data = DataOf<typeof run>;

function findings({ oversizedResults }: Data): Finding[] {
  return oversizedResults
    .filter(({ share }) => isWorthTelling(share))
    .map(({ tool, results, requests, savedUsd, file, line, gone }) => {
      const { title, advice, capChars } = remedyFor(tool);
      return {
        title: title(tool),
        evidence: `${counted(results, 'result')} above ${number(capChars)} characters, carried by ${counted(requests, 'request')}${results > 1 ? ' on average' : ''}`,
        unit: 'usd',
        value: savedUsd,
        basis: 'modelled',
        impact: priceImpact(savedUsd),
        advice,
        locations: { 'The dearest': { file, line, gone } },
      };
    });
}

const withRemedy = <Row extends { tool: string }>(rows: readonly Row[]) =>
  rows.map((row) => ({ ...row, remedy: remedyFor(row.tool).short }));

const kindsTable = (
  key: `heavy${'Results' | 'Programs' | 'Servers'}`,
  caption: string,
  heading: string,
  empty: string,
) =>
  table({
    caption,
    empty,
    rows: (data: Data) => withRemedy(data[key]),
    columns: {
      name: [heading, 'text'],
      usd: ['Carrying cost', 'usd'],
      results: ['Results', 'number'],
      tokens: ['Tokens, est.', 'number'],
      p50Tokens: ['Median', 'number'],
      p95Tokens: ['95% up to', 'number'],
      maxTokens: ['Largest', 'number'],
      file: ['The dearest', 'path'],
    },
  });

export const heavyResults: Audit<Data> = {
  id: 'heavy-results',
  question: 'Which results cost most to carry?',
  gathers,
  run,
  answer({ heavyResults: rows }) {
    const [first] = rows;
    const tokens = sum(rows, (row) => row.tokens);
    const carried = sum(rows, (row) => row.usd);
    if (first?.usd)
      return `Carrying tool results cost ${usd(carried)}, ${percent(first.usd / carried)} of it for ${first.name}.`;
    if (tokens === 0) return 'No tool returned any text in this period.';
    return `Results added about ${about(tokens)} tokens; what it cost to carry them is not known.`;
  },
  findings,
  tables: {
    dearestResults: table({
      caption: 'The dearest single results',
      empty: 'No priced request carried a large result.',
      rows: (data: Data) => withRemedy(data.dearestResults),
      columns: {
        tool: ['Tool', 'text'],
        target: ['Target', 'text'],
        usd: ['Carrying cost', 'usd'],
        tokens: ['Tokens', 'number'],
        requests: ['Requests after', 'number'],
        file: ['Transcript', 'path'],
        line: ['Line', 'number'],
        remedy: ['To shrink it', 'prose'],
      },
    }),
    heavyResults: kindsTable('heavyResults', 'Results by tool', 'Tool', 'No tool returned a result.'),
    heavyPrograms: kindsTable(
      'heavyPrograms',
      'Shell results by program',
      'Program',
      'No shell command returned a result.',
    ),
    heavyServers: kindsTable('heavyServers', 'MCP results by server', 'Server', 'No MCP tool returned a result.'),
  },
};
