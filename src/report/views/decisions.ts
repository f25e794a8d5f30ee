import type { Finding } from '../../audits/audit.ts';
import type { AuditResult } from '../../audits/result.ts';
import { groupBy, memoize, unique } from '../../support/collections.ts';
import { counted, usd } from '../../support/format.ts';

type Decision = AuditResult['decisions'][number];

const decisionsById = memoize(({ decisions }: AuditResult) => groupBy(decisions, ({ id }) => id));

function savingOf({ savedChars, savedUsd, savedUsdWithHaiku }: Decision): string {
  const savings = [
    savedChars !== null && `${counted(savedChars, 'character')} a request`,
    savedUsd === null
      ? 'no dollars that can be priced in this period'
      : `${usd(savedUsd)} over the period at list price`,
    savedUsdWithHaiku !== null && `or ${usd(savedUsdWithHaiku)} with Haiku (--model haiku)`,
  ];
  return `Saves ${savings.filter(Boolean).join(', ')}.`;
}

/** The ticks of a finding, and what they lose. */
export function decisionsOf(
  result: AuditResult,
  { actions = [] }: Finding,
): { lines: { id: string; text: string }[]; losses: string[] } {
  const decisions = actions.flatMap((id) => decisionsById(result).get(id) ?? []);
  return {
    lines: decisions.map((decision) => ({ id: decision.id, text: `${decision.evidence}. ${savingOf(decision)}` })),
    losses: unique(decisions.map(({ loses }) => loses)),
  };
}
