import type { RebuildCause } from '../ledger/rebuilds.ts';
import { ratio, sum } from '../support/collections.ts';
import { about, counted, percent, usd } from '../support/format.ts';
import { priceImpact } from './advice-wording.ts';
import { type Audit, type Finding, table } from './audit.ts';
import { isWorthTelling, NO_REQUESTS, sessionAnchor } from './spend/wording.ts';
import { type SpendData, spend, withShares } from './spend.ts';

/** When each happens, as it follows "rebuilt", and what to do about it. */
export const REBUILD_CAUSES: Record<RebuildCause, { when: string; advice: string }> = {
  idle: {
    when: 'after a gap longer than the cache lives',
    advice:
      'Run /compact before a long break, or start a new session after one. Either loses the detail of what went before.',
  },
  'model-changed': {
    when: 'after a change of model',
    advice: 'Each model has its own cache. Choose the model when a session starts, or give the other one a subagent.',
  },
  'tools-changed': {
    when: 'after the list of tools changed',
    advice: 'Connect MCP servers and enable plugins before a session starts, not in the middle of a long one.',
  },
  'system-changed': {
    when: 'after the system prompt changed',
    advice:
      'Change the output style, update the client or resume with other options between tasks, not within a long one.',
  },
  'messages-changed': {
    when: 'after earlier messages changed',
    advice:
      'Look for a proxy or gateway that rewrites earlier messages. A rewind does it too, and is harmless if rare.',
  },
  unknown: {
    when: 'for a reason that is not recorded',
    advice: 'Newer clients record more reasons. If you use a gateway, check that it passes prompt caching through.',
  },
};

/** Without the few tokens that every request writes twice. */
const realRebuilds = (data: SpendData) => data.spend.rebuilds.filter(({ requests }) => requests > 0);

function idleFinding({ spend: { idleReturns, usd: spent } }: SpendData): Finding[] {
  if (!idleReturns || !isWorthTelling(ratio(idleReturns.savedUsd, spent ?? 0))) return [];
  const { times, sessions, tokens, savedUsd, session } = idleReturns;
  return [
    {
      title: 'Compact a large session before a break',
      evidence: `${counted(times, 'return')} to ${counted(sessions, 'session')} found the cache expired, and wrote ${about(tokens)} tokens again`,
      unit: 'usd',
      value: savedUsd,
      basis: 'modelled',
      impact: priceImpact(savedUsd),
      advice: `The cache lasts five minutes or an hour, and then the whole context is paid for afresh. ${REBUILD_CAUSES.idle.advice}`,
      anchor: sessionAnchor(session),
    },
  ];
}

function causeFindings(data: SpendData): Finding[] {
  return withShares(data, realRebuilds(data)).flatMap(({ cause, requests, tokens, usd: lost, share }, rank) => {
    // There is little to do about an unknown cause, so it is told only as the largest.
    if (cause === 'idle' || (cause === 'unknown' && rank > 0) || !isWorthTelling(share)) return [];
    return {
      title: `The cache is rebuilt ${REBUILD_CAUSES[cause].when}`,
      evidence: `${counted(requests, 'request')} wrote ${about(tokens)} tokens again`,
      unit: 'usd',
      value: lost,
      impact: priceImpact(lost),
      advice: REBUILD_CAUSES[cause].advice,
    };
  });
}

export const rebuilds: Audit<SpendData> = {
  id: 'rebuilds',
  question: 'Why was the cache rebuilt?',
  gathers: spend.gathers,
  run: spend.run,
  answer(data) {
    const rows = realRebuilds(data);
    const [largest] = rows;
    if (!largest)
      return data.spend.byModel.length > 0
        ? 'No request had to write a sizeable part of its cache again.'
        : NO_REQUESTS;
    const times = counted(
      sum(rows, ({ requests }) => requests),
      'rebuild',
    );
    const lost = sum(data.spend.rebuilds, (row) => row.usd);
    if (!largest.usd) return `${times}, on models with no known price.`;
    return `${times} cost ${usd(lost)} extra, ${percent(largest.usd / lost)} of it ${REBUILD_CAUSES[largest.cause].when}.`;
  },
  findings: (data) => [...idleFinding(data), ...causeFindings(data)],
  tables: {
    rebuilds: table({
      caption: 'Rebuilds by cause',
      empty: 'No request had to write a sizeable part of its cache again.',
      rows: (data: SpendData) =>
        withShares(data, realRebuilds(data)).map((row) => ({ ...row, advice: REBUILD_CAUSES[row.cause].advice })),
      columns: {
        cause: ['Cause', 'text'],
        requests: ['Requests', 'number'],
        tokens: ['Tokens', 'number'],
        usd: ['Extra', 'usd'],
        share: ['Of spend', 'percent'],
        advice: ['What to do', 'prose'],
      },
    }),
  },
};
