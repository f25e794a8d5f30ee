import { topFindings } from '../audits/ranking.ts';
import type { AuditResult } from '../audits/result.ts';
import { verdictLines } from '../audits/verdict.ts';
import { filterNote, headline, MARKS } from '../report/headline.ts';
import { counted } from '../support/format.ts';
import { columns } from './terminal.ts';

/** A bare `apply` takes startup actions only, so the others are named. */
function nextSteps({ decisions, findings }: AuditResult, command: string): string[] {
  const isStartup = new Map(decisions.map(({ id, isStartup }) => [id, isStartup]));
  const best = findings.flatMap(({ actions = [] }) => actions).find((id) => isStartup.get(id) === false);
  const steps = [
    ...(decisions.some(({ isStartup }) => isStartup) ? [`${command} verify, then ${command} apply`] : []),
    ...(best ? [`${command} apply ${best}, once you have read what it loses`] : []),
  ];
  return steps.map((step, index) => `${index === 0 ? 'Next:' : 'Also:'}   ${step}`);
}

export function summaryOf(result: AuditResult, reportFile: string, command: string): string[] {
  const { findings, losses, followUp, clientUpdate } = result;
  const top = topFindings(findings);
  const paragraphs = [
    [`Claude Code audit${result.demo ? ' (demo)' : ''} · ${headline(result)}`],
    followUp.length > 0 || clientUpdate ? [result.answers['follow-up'] ?? ''] : [],
    [filterNote(result) ?? []].flat(),
    verdictLines(result, findings),
    [
      ...columns(top.map(({ unit, title, impact }) => [MARKS[unit], title, impact])),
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
