import { about, counted, list, percent, usd } from '../support/format.ts';
import type { Finding } from './audit.ts';
import { projectNamesIn } from './project-name.ts';
import type { AuditData } from './result.ts';
import { NOTABLE_SHARE } from './startup/left-alone.ts';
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
  const idle = lead && lead.heldTokens >= lead.tokens * NOTABLE_SHARE ? lead.heldTokens : 0;
  const leftAlone = `${about(idle)} had no call, but the plan cannot take them out.`;
  if (unused) return idle ? `${unused} Another ${leftAlone}` : unused;
  if (coverage.scanIncomplete || coverage.drift) return 'Advice on what to switch off is withheld.';
  if (decisions.some(({ isStartup }) => isStartup)) return lead ? 'The advice below takes nothing off this one.' : '';
  const early = waiting.filter(({ isStartup }) => isStartup);
  if (early.length > 0) {
    const soFar = lead?.waitingTokens ? `${about(lead.waitingTokens)} of them are unused so far, but it` : 'It';
    return `${soFar} is too early to say what can go: that takes ${largestLack(early)}.`;
  }
  if (idle) return `Of those, ${leftAlone}`;
  if (held.some(({ reason }) => reason === 'too-early')) return 'It is too early to say what can go.';
  if (coverage.sessionsWithoutSchemas > 0 && (!lead || lead.schemas === null))
    return `What is unused cannot be told: ${counted(coverage.sessionsWithoutSchemas, 'session does', 'sessions do')} not record what was loaded.`;
  const isClear =
    findings.length === 0 && waiting.length === 0 && coverage.unpricedRequests === 0 && lead !== undefined;
  return isClear ? 'Nothing worth changing.' : 'Nothing can be shown to be safe to switch off.';
}

function spendHeadline({ spend, plan, coverage }: AuditData): string {
  if (spend.usd === null) return 'The spend is unknown: no model of this period has a known price.';
  const isPartial = spend.unpriced.length > 0 || coverage.subagentsWithoutTranscript > 0;
  const spent = `${isPartial ? 'At least ' : ''}${usd(spend.usd)} at list price.`;
  if (!plan.savedShare) return spent;
  const share = plan.savedShare < 0.005 ? 'under 1%' : `about ${percent(plan.savedShare)}`;
  return `${spent} The plan takes ${share} off (modelled).`;
}

/** What the total leaves out, as far as the transcripts show. */
export function spendGaps({ coverage }: AuditData): string | null {
  const { unpricedRequests: unpriced, subagentsWithoutTranscript: lost, unfinishedRequests: unfinished } = coverage;
  const gaps = [
    unpriced > 0 && `${counted(unpriced, 'request')} with no known price`,
    lost > 0 && `${counted(lost, 'subagent run')} with no transcript`,
    unfinished > 0 && `some output of ${counted(unfinished, 'request')} with no recorded end`,
    coverage.requestsFromFormat1 > 0 &&
      `any search fees of ${counted(coverage.requestsFromFormat1, 'request')} that only version 0.1.0 has read`,
  ].filter((gap) => gap !== false);
  return gaps.length > 0 ? `The total leaves out ${list(gaps)}.` : null;
}

/** The opening sentences, a line each. */
export function verdictLines(data: AuditData, findings: readonly Finding[]): string[] {
  const { coverage, startup } = data;
  if (coverage.sessions + coverage.requests === 0) return ['There is no session in this period.'];
  const [lead] = startup;
  const nameOf = projectNamesIn(data);
  const size = lead
    ? `A session in ${nameOf(lead.project)} ${lead.unseenTokens > 0 ? 'started' : 'starts'} at ${about(lead.tokens)} tokens.`
    : '';
  return [spendHeadline(data), `${size} ${startupJudgement(data, findings).trim()}`.trim()].filter(Boolean);
}
