import { about, counted, percent, usd } from '../support/format.ts';
import { projectNamer } from '../support/project-names.ts';
import type { Finding } from './audit.ts';
import type { AuditData } from './result.ts';
import { unseenSentence } from './startup.ts';
import { largestLack } from './waiting.ts';

/** What can be said of the lead project's first request, beyond its size. */
function startupJudgement(data: AuditData, findings: readonly Finding[]): string {
  const { coverage, decisions, held, waiting } = data;
  const [lead] = data.startup;
  const unused = lead?.savedTokens
    ? `${about(lead.savedTokens)} of them (${percent(lead.savedTokens / lead.tokens)}) are never used.`
    : '';
  if (lead?.unseenTokens) return `${unused} ${unseenSentence(lead, coverage.filter.until !== null)}`;
  if (unused) return unused;
  if (coverage.scanIncomplete || coverage.drift) return 'Advice on what to switch off is withheld.';
  if (decisions.some(({ isStartup }) => isStartup)) return lead ? 'The advice below takes nothing off this one.' : '';
  const early = waiting.filter(({ isStartup }) => isStartup);
  if (early.length > 0) {
    const idle = lead?.waitingTokens ? `${about(lead.waitingTokens)} of them are unused so far, but it` : 'It';
    return `${idle} is too early to say what can go: that takes ${largestLack(early)}.`;
  }
  if (held.some(({ reason }) => reason === 'too-early')) return 'It is too early to say what can go.';
  if (coverage.sessionsWithoutSchemas > 0 && (!lead || lead.schemas === null))
    return `What is unused cannot be told: ${counted(coverage.sessionsWithoutSchemas, 'session does', 'sessions do')} not record what was loaded.`;
  const isClear =
    findings.length === 0 && waiting.length === 0 && coverage.unpricedRequests === 0 && lead !== undefined;
  return isClear ? 'Nothing worth changing.' : 'Nothing can be shown to be unused.';
}

function spendHeadline({ spend, plan }: AuditData): string {
  if (spend.usd === null) return 'The spend is unknown: no model of this period has a known price.';
  const spent = `${spend.unpriced.length > 0 ? 'At least ' : ''}${usd(spend.usd)} at list price.`;
  if (!plan.savedShare) return spent;
  const share = plan.savedShare < 0.005 ? 'under 1%' : `about ${percent(plan.savedShare)}`;
  return `${spent} The plan takes ${share} off (modelled).`;
}

/** The opening sentences, a line each. */
export function verdictLines(data: AuditData, findings: readonly Finding[]): string[] {
  const { coverage, startup, sessions } = data;
  if (coverage.sessions + coverage.requests === 0) return ['There is no session in this period.'];
  const [lead] = startup;
  const nameOf = projectNamer(sessions.flatMap(({ project }) => project ?? []));
  const size = lead
    ? `A session in ${nameOf(lead.project)} ${lead.unseenTokens > 0 ? 'started' : 'starts'} at ${about(lead.tokens)} tokens.`
    : '';
  return [spendHeadline(data), `${size} ${startupJudgement(data, findings).trim()}`.trim()].filter(Boolean);
}
