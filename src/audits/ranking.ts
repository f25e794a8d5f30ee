import { compareText, count, ratio } from '../support/collections.ts';
import { FAULTS, type Finding } from './audit.ts';

/** Faults, then savings, then what only costs time or calls. */
const TIERS: Record<Finding['unit'], number> = { faults: 0, usd: 1, tokens: 1, ms: 2, times: 3 };
const SHOWN = { least: 7, most: 10, afterFaults: 5 };

/** What a finding would take off the period's spend. Null where it is no saving, or cannot be priced. */
function dollarsOf({ unit, value, savedUsd = null }: Finding): number | null {
  return unit === 'usd' ? value : savedUsd;
}

export function shareOf(finding: Finding, spentUsd: number | null): number | null {
  const dollars = dollarsOf(finding);
  return dollars === null ? null : ratio(dollars, spentUsd ?? 0);
}

const gravityOf = ({ fault }: Finding): number => (fault ? FAULTS.indexOf(fault) : FAULTS.length);

/** Savings rank by their dollars. Those that cannot be priced follow, by their tokens. */
export function compareFindings(a: Finding, b: Finding): number {
  return (
    TIERS[a.unit] - TIERS[b.unit] ||
    gravityOf(a) - gravityOf(b) ||
    (dollarsOf(b) ?? -1) - (dollarsOf(a) ?? -1) ||
    compareText(a.unit, b.unit) ||
    (b.value ?? -1) - (a.value ?? -1) ||
    compareText(a.title, b.title)
  );
}

/** The findings that are shown at first. A few faults do not push every saving out of sight. */
export function topFindings<Found extends Finding>(findings: readonly Found[]): Found[] {
  const faults = count(findings, ({ unit }) => unit === 'faults');
  return findings.slice(0, Math.min(SHOWN.most, Math.max(SHOWN.least, faults + SHOWN.afterFaults)));
}
