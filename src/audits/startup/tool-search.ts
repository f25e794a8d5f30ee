import { isDeferrable } from '../../catalog/tools.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { configFaults } from '../../evidence/faults.ts';
import type { Books } from '../../evidence/ledger.ts';
import { startupCosts, usdOfParts } from '../../evidence/startup-costs.ts';
import type { FirstRequest } from '../../plan/first-request.ts';
import type { FollowUp } from '../../plan/follow-up.ts';
import { restoresToolSearch } from '../../plan/mend-effects.ts';
import { sum } from '../../support/collections.ts';
import { tokenImpact } from '../advice-wording.ts';
import type { Finding } from '../audit.ts';
import { type ProjectName, projectsInWords } from '../project-name.ts';

const STOPS_TOOL_SEARCH = ['tool-search-auto', 'denies-tool-search'];

/** With tool search off, what it would have deferred. Null while it is on, or where the transcripts cannot tell. */
export function deferrableTokens({ transcript, parts }: FirstRequest): number | null {
  const tools = parts.filter(({ kind }) => kind === 'tool');
  if (transcript.loadout.schemas !== 'recorded' || tools.some(({ name }) => name === 'ToolSearch')) return null;
  return sum(tools, (part) => (isDeferrable(part) ? part.tokens : 0));
}

/** What it costs that tool search is off. Where a setting is to blame, that is told as its fault instead. */
export function toolSearchOff(
  evidence: Evidence,
  books: Books,
  rows: { project: string; deferrableTokens: number | null }[],
  applied: readonly FollowUp[],
) {
  const off = rows.filter((row) => row.deferrableTokens);
  const faults = [...configFaults(evidence).values()].flat();
  const isBlamed = faults.some(({ reason, intended }) => STOPS_TOOL_SEARCH.includes(reason) && !intended);
  const isJustMended = applied.some(
    ({ action: { mend }, verdict }) => verdict === 'too early' && mend && restoresToolSearch(mend),
  );
  if (!off[0] || isBlamed || isJustMended) return null;
  const projects = new Set(off.map(({ project }) => project));
  const lacking = books.shown.filter(
    ({ transcript: { kind, project, loadout } }) =>
      kind === 'session' &&
      projects.has(project ?? '(unknown)') &&
      !loadout.parts.some(({ name }) => name === 'ToolSearch'),
  );
  const usd = usdOfParts(startupCosts(lacking), isDeferrable);
  return { projects: [...projects], tokens: off[0].deferrableTokens ?? 0, usd };
}

export function toolSearchFinding(
  { projects, tokens, usd }: NonNullable<ReturnType<typeof toolSearchOff>>,
  nameOf: ProjectName,
): Finding {
  return {
    title: 'Tool search is off',
    evidence: `every schema is sent in full in ${projectsInWords(projects, nameOf)}, where most could be sent as a name`,
    unit: 'tokens',
    value: tokens,
    savedUsd: usd,
    impact: tokenImpact(tokens),
    advice:
      'ENABLE_TOOL_SEARCH=false, switching betas off and a custom ANTHROPIC_BASE_URL each turn it off. If that is not what you meant, and your gateway passes tool references through, set "ENABLE_TOOL_SEARCH": "true" under env in your settings. That saving overlaps with switching the same tools off.',
  };
}
