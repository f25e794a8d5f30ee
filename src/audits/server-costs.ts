import { charsPerToken } from '../catalog/models.ts';
import { programLike } from '../catalog/programs.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { transcriptsWith } from '../evidence/history.ts';
import { ledger } from '../evidence/ledger.ts';
import { startupCosts, usdOfItem } from '../evidence/startup-costs.ts';
import { isSwitchedOff } from '../evidence/switched-off.ts';
import { programRuns } from '../gather/program-runs.ts';
import { makePlan } from '../plan/plan.ts';
import { count, maxBy, ranked, ratio, sum, sumKnown, unique } from '../support/collections.ts';
import { about, counted, list } from '../support/format.ts';
import { tokenImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';
import { isWorthTelling } from './spend/wording.ts';
import { tally } from './tally.ts';

/** A command-line tool counts as in use from this many runs, and as the favourite at this many times the server's calls. */
const PROGRAM_IN_USE = { runs: 10, timesServer: 5 };

const gathers = { plan: makePlan, programRuns, ledger };

function run(
  { plan: { held }, programRuns: runsOf, ledger: books }: Gathered<typeof gathers>,
  { items, history, profileOf }: Evidence,
) {
  const rows = items.ofKind('server').flatMap((server) => {
    const carrying = transcriptsWith(history, server.loadouts);
    const newest = maxBy(
      carrying.filter(({ kind }) => kind === 'session'),
      ({ startedAt }) => startedAt,
    );
    const { calls } = tally(server, history);
    if (!newest) return [];
    const parts = newest.loadout.parts.filter((part) => items.ofPart(part)?.lineage.includes(server));
    const charsOf = (kind: string): number => sum(parts, (part) => (part.kind === kind ? part.chars : 0));
    const [schemaChars, nameChars, instructionChars] = [
      charsOf('tool') + charsOf('surfaced'),
      charsOf('deferred'),
      charsOf('mcp-instructions'),
    ];
    const rates = charsPerToken(newest.firstModel);
    const tokens = Math.round(schemaChars / rates.schema + (nameChars + instructionChars) / rates.prose);
    const sessions = count(carrying, ({ kind }) => kind === 'session');
    const program = programLike(server.name);
    const runs = (program && runsOf.get(program)) || 0;
    return [
      {
        name: server.name,
        owner: server.owner,
        plugin: server.plugin,
        tokens,
        schemaChars,
        nameChars,
        instructionChars,
        sessions,
        calls,
        callsPerSession: ratio(calls, sessions),
        usd: usdOfItem(startupCosts(books.shown), items, server),
        program: runs > 0 ? (program ?? null) : null,
        programRuns: runs > 0 ? runs : null,
        isIdleConnector: held.some(({ item, reason }) => item === server && reason === 'connector'),
        isOff: unique(carrying.map(profileOf)).every((profile) => isSwitchedOff(server, profile)),
        isOn: server.owner !== 'unknown' && !isSwitchedOff(server, profileOf(newest)),
      },
    ];
  });
  const idleUsd = sumKnown(rows, ({ isIdleConnector, usd }) => (isIdleConnector ? usd : null));
  return {
    idleConnectors: {
      usd: idleUsd,
      share: idleUsd === null ? null : ratio(idleUsd, books.usd ?? 0),
      areAll: items.ofKind('server').every(({ owner, uses }) => owner !== 'connector' || uses.length === 0),
    },
    serverCosts: ranked(
      rows,
      ({ tokens }) => tokens,
      ({ name }) => name,
    ),
  };
}

type Data = DataOf<typeof run>;
const NO_SERVERS = 'No session of this period records an MCP server as loaded.';

function connectorFindings({ serverCosts: rows, idleConnectors }: Data): Finding[] {
  const idle = rows.filter(({ isIdleConnector }) => isIdleConnector);
  const tokens = sum(idle, (row) => row.tokens);
  // With no price there is no share to judge by.
  if (idle.length === 0 || (idleConnectors.share !== null && !isWorthTelling(idleConnectors.share))) return [];
  const allAtOnce = idleConnectors.areAll
    ? ' You have used no connector here, so "disableClaudeAiConnectors": true in settings.json would do: it drops them all, and no other file overrides it.'
    : '';
  return [
    {
      title: `Switch off ${counted(idle.length, 'unused claude.ai connector')}`,
      evidence: list(idle.map(({ name }) => name)),
      unit: 'tokens',
      value: tokens,
      savedUsd: idleConnectors.usd,
      impact: tokenImpact(tokens),
      advice: `Connectors come with your claude.ai account and have no local file. Switch them off with /mcp; their tools are then gone from Claude Code.${allAtOnce}`,
    },
  ];
}

function programFindings({ serverCosts: rows }: Data): Finding[] {
  return rows.flatMap(({ name, calls, tokens, usd, program, programRuns, isOn }): Finding[] => {
    // One with no calls at all is the plan's to judge.
    if (!isOn || calls === 0 || (programRuns ?? 0) < Math.max(PROGRAM_IN_USE.runs, calls * PROGRAM_IN_USE.timesServer))
      return [];
    return [
      {
        title: `${program} may do the ${name} server’s job`,
        evidence: `${counted(programRuns ?? 0, 'run')} of ${program} against ${counted(calls, 'call')} to the server`,
        unit: 'tokens',
        value: tokens,
        savedUsd: usd,
        impact: tokenImpact(tokens),
        advice: `A command-line tool costs nothing until it runs. If ${program} covers those calls too, switch the server off with /mcp.`,
      },
    ];
  });
}

export const serverCosts: Audit<Data> = {
  id: 'server-costs',
  question: 'What does each MCP server cost?',
  gathers,
  run,
  answer({ serverCosts: rows }) {
    const [top] = rows;
    if (!top) return NO_SERVERS;
    return `The largest of ${counted(rows.length, 'loaded server')} ${top.isOff ? 'was' : 'is'} ${top.name}, at about ${about(top.tokens)} tokens a request for ${counted(top.calls, 'call')} in ${counted(top.sessions, 'session')}${top.isOff ? '; it is switched off now' : ''}.`;
  },
  findings: (data) => [...connectorFindings(data), ...programFindings(data)],
  tables: {
    serverCosts: table({
      caption: 'Fixed charge against use',
      empty: NO_SERVERS,
      rows: (data: Data) => data.serverCosts,
      columns: {
        name: ['Server', 'text'],
        tokens: ['Tokens a request', 'number'],
        schemaChars: ['Schema chars', 'number'],
        nameChars: ['Name chars', 'number'],
        instructionChars: ['Instruction chars', 'number'],
        sessions: ['Sessions', 'number'],
        calls: ['Calls', 'number'],
        usd: ['List price', 'usd'],
        program: ['Same job', 'text'],
        programRuns: ['Its runs', 'number'],
      },
    }),
  },
};
