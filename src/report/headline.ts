import type { Finding } from '../audits/audit.ts';
import type { AuditResult } from '../audits/result.ts';
import { baseName, counted, span } from '../support/format.ts';

/** Status is shown by shape as well as by colour: something to save, something broken, something wasteful. */
export const MARKS: Record<Finding['unit'], string> = { tokens: '▲', usd: '▲', faults: '■', ms: '●', times: '●' };

export function headline({ coverage: { from, to, sessions, subagents, filter } }: AuditResult): string {
  const parts = [
    filter.project && baseName(filter.project),
    from && to && span(from, to),
    `${counted(sessions, 'session')}, ${counted(subagents, 'subagent run')}`,
  ];
  return parts.filter(Boolean).join(' · ');
}
