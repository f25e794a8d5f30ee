import { topFindings } from '../audits/ranking.ts';
import type { AuditResult } from '../audits/result.ts';
import { headline, MARKS } from '../report/headline.ts';
import { counted } from '../support/format.ts';
import { columns } from './terminal.ts';

export function summaryOf(result: AuditResult, reportFile: string, command: string): string[] {
  const { findings, losses, followUp, clientUpdate } = result;
  const top = topFindings(findings);
  const paragraphs = [
    [`Claude Code audit${result.demo ? ' (demo)' : ''} · ${headline(result)}`],
    followUp.length > 0 || clientUpdate ? [result.answers['follow-up'] ?? ''] : [],
    [result.verdict],
    [
      ...columns(top.map(({ unit, title, impact }) => [MARKS[unit], title, impact])),
      ...(findings.length > top.length
        ? [`   ${counted(findings.length - top.length, 'more finding')} in the report`]
        : []),
    ],
    findings.flatMap(({ section, advice }) => (section === 'coverage' && advice ? advice : [])),
    losses.length > 0
      ? [
          `${counted(losses.length, 'line or file', 'lines or files')} could not be read in full; the report lists them.`,
        ]
      : [],
    [
      `Report: ${reportFile}`,
      ...(result.actions.length > 0 && !result.demo ? [`Next:   ${command} verify, then ${command} apply`] : []),
    ],
  ];
  return paragraphs.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}
