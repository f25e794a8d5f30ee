import { KEEP_HISTORY } from '../audits/coverage.ts';
import { topFindings } from '../audits/ranking.ts';
import type { AuditResult } from '../audits/result.ts';
import { spendGaps, verdictLines } from '../audits/verdict.ts';
import { filterNote, headline, MARKS, sizeInWords } from '../report/headline.ts';
import { unique } from '../support/collections.ts';
import { counted } from '../support/format.ts';
import { columns } from './terminal.ts';

/** A bare `apply` takes startup actions only, so the best of the others is named. Whichever ranks higher comes first. */
function nextSteps({ decisions, findings }: AuditResult, command: string): string[] {
  const startup = new Set(decisions.filter(({ isStartup }) => isStartup).map(({ id }) => id));
  const ranked = findings.flatMap(({ actions = [] }) => actions);
  const other = ranked.find((id) => !startup.has(id));
  const bare = `the ${startup.size > 1 ? counted(startup.size, 'change') : 'change'} to what a session starts with`;
  const steps = ranked.flatMap((id) => {
    if (startup.has(id)) return `${command} verify, then ${command} apply, for ${bare}`;
    return id === other ? `${command} apply ${id}, once you have read what it loses` : [];
  });
  return unique(steps).map((step, index) => `${index === 0 ? 'Next:' : 'Also:'}   ${step}`);
}

export function summaryOf(result: AuditResult, reportFile: string, command: string, cronCommand: string): string[] {
  const { findings, losses, followUp, clientUpdate } = result;
  const top = topFindings(findings);
  const paragraphs = [
    [`Claude Code audit${result.demo ? ' (demo)' : ''} · ${headline(result)}`],
    followUp.length > 0 || clientUpdate ? [result.answers['follow-up'] ?? ''] : [],
    [filterNote(result) ?? []].flat(),
    [...verdictLines(result, findings), spendGaps(result) ?? []].flat(),
    [
      ...columns(top.map((finding) => [MARKS[finding.unit], finding.title, sizeInWords(finding).join(', ')])),
      ...(findings.length > top.length
        ? [`   ${counted(findings.length - top.length, 'more finding')} in the report`]
        : []),
    ],
    // What is grave is told at once, with its remedy.
    top.flatMap(({ fault, advice, command: remedy }) =>
      fault === 'hurt' || fault === 'history-at-risk'
        ? [advice ?? [], remedy ? `  ${command} ${remedy}` : []].flat()
        : [],
    ),
    result.coverage.ingestGap ? [`Hook: ${KEEP_HISTORY.hook(command)}`, `Cron: ${KEEP_HISTORY.cron(cronCommand)}`] : [],
    result.waiting.length > result.decisions.length ? [result.answers.waiting ?? ''] : [],
    losses.length > 0
      ? [
          `${counted(losses.length, 'line or file', 'lines or files')} could not be read in full; the report lists them.`,
        ]
      : [],
    [`Report: ${reportFile}`, ...(result.demo || result.redacted ? [] : nextSteps(result, command))],
  ];
  return paragraphs.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}
