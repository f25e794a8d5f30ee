import type { Finding } from '../audits/audit.ts';
import type { AuditResult } from '../audits/result.ts';
import { baseName, counted, percent, shellWord, span } from '../support/format.ts';

/** Status is shown by shape as well as by colour: something to save, something broken, something wasteful. */
export const MARKS: Record<Finding['unit'], string> = { tokens: '▲', usd: '▲', faults: '■', ms: '●', times: '●' };

/** What a finding ranks by, then what that rests on. */
export function sizeInWords({ share, basis, impact }: AuditResult['findings'][number]): [string, string?] {
  if (share === null) return [impact];
  // Advice rests on all history, and a filter may leave out all that it would have reached.
  if (share === 0) return ['none of this period’s spend'];
  return [`${percent(share)} of spend`, basis === 'modelled' ? `${impact}, modelled` : impact];
}

export function headline({ coverage: { from, to, sessions, subagents, filter } }: AuditResult): string {
  const parts = [
    filter.project && baseName(filter.project),
    from && to && span(from, to),
    `${counted(sessions, 'session')}, ${counted(subagents, 'subagent run')}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** A day as the command line takes it, in the machine's time zone. */
function optionDay(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The report's filters, as they are typed. */
export function filterOptions({ coverage: { filter }, redacted }: AuditResult): string[] {
  const options = [
    filter.since && `--since ${optionDay(Date.parse(filter.since))}`,
    // The filter ends where the day after the one that was named begins.
    filter.until && `--until ${optionDay(Date.parse(filter.until) - 1)}`,
    filter.project && `--project ${redacted ? 'PROJECT' : shellWord(filter.project)}`,
  ];
  return options.flatMap((option) => option || []);
}

/** What the filters govern, or null without any. */
export function filterNote(result: AuditResult): string | null {
  const options = filterOptions(result);
  if (options.length === 0) return null;
  return `Figures and examples follow ${options.join(' ')}. Which changes are advised, the evidence for them, and when something was last used rest on all stored history in every project.`;
}
