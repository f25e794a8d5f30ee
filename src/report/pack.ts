import { projectNamesIn } from '../audits/project-name.ts';
import type { AuditResult } from '../audits/result.ts';
import { startupAnswer, unseenSentence } from '../audits/startup.ts';
import type { Action } from '../plan/action.ts';
import { editOf, isStartupAction } from '../plan/kinds/index.ts';
import { ranked, sumKnown, unique } from '../support/collections.ts';
import { dateTime } from '../support/format.ts';
import { filterOptions } from './headline.ts';
import type { Choice, PageData, ProjectView } from './page-data.ts';

type FirstRequest = AuditResult['startup'][number];

/** Lists equal values once. */
class Pool<Value> {
  readonly values: Value[] = [];
  private readonly indexes = new Map<string, number>();

  indexOf(value: Value): number {
    const key = JSON.stringify(value);
    if (!this.indexes.has(key)) this.indexes.set(key, this.values.push(value) - 1);
    return this.indexes.get(key) as number;
  }
}

function choicesOf(actions: readonly Action[], names: Pool<string>): Choice[] {
  const changeOf = (action: Action) => ({ edit: editOf(action), isFrontmatter: action.isFrontmatter });
  return [...Map.groupBy(actions, ({ decision }) => decision)].map(([id, own]) => ({
    id,
    kind: (own[0] as Action).kind,
    isStartup: own.every(isStartupAction),
    savedUsd: sumKnown(own, ({ savedUsd }) => savedUsd),
    writes: [...Map.groupBy(own, (action) => JSON.stringify(changeOf(action))).values()].map((alike) => ({
      change: changeOf(alike[0] as Action),
      files: alike.map(({ file }) => names.indexOf(file)),
    })),
  }));
}

function noteOn({
  project,
  isMeasured,
  measuredAt,
  model,
  version,
  schemas,
  deferrableTokens,
  listingBudget,
}: FirstRequest): string {
  const sentences = [
    `This is the first request of ${dateTime(measuredAt)} in ${project}, on ${model} and client ${version ?? 'unknown'}.`,
    isMeasured
      ? 'Its total is measured, and its parts are estimated.'
      : 'Its first message was unusually long, so a typical one stands in for it, and all its figures are estimated.',
    schemas === 'table' &&
      'That client records no tool schemas, so their sizes come from a table for its version, and its system prompt and CLAUDE.md are among the unexplained.',
    schemas === null && 'That client records little of what it loads, so most is unexplained.',
    deferrableTokens !== null && 'Tool search is off, so every schema is sent in full.',
    listingBudget !== null && 'The skill listing is over its budget, so some skills are listed by name only.',
  ];
  return sentences.filter(Boolean).join(' ');
}

function projectsOf(result: AuditResult, names: Pool<string>, parts: Pool<PageData['parts'][number]>): ProjectView[] {
  const requests = new Map(result.startup.map((request) => [request.project, request]));
  const sessions = Map.groupBy(result.sessions, ({ project }) => project ?? '(unknown)');
  const nameOf = projectNamesIn(result);
  const views = unique([...requests.keys(), ...sessions.keys()]).map((project): ProjectView => {
    const request = requests.get(project);
    const own = sessions.get(project) ?? [];
    return {
      project,
      usd: sumKnown(own, ({ usd }) => usd),
      answer: [
        startupAnswer(request, `in ${nameOf(project)}`),
        request?.unseenTokens && unseenSentence(request, result.coverage.filter.until !== null),
      ]
        .filter(Boolean)
        .join(' '),
      request: request
        ? {
            note: noteOn(request),
            unseen:
              request.unseenTokens > 0
                ? {
                    tokens: request.unseenTokens,
                    decisions: request.unseenDecisions.map((decision) => names.indexOf(decision)),
                  }
                : null,
            listingBudget: request.listingBudget,
            parts: request.parts.map(({ tokens: _, ...part }) => parts.indexOf(part)),
            partTokens: request.parts.map(({ tokens }) => tokens),
          }
        : null,
    };
  });
  return ranked(
    views,
    ({ usd }) => usd,
    ({ project }) => project,
  );
}

export function packPageData(result: AuditResult, command: string): PageData {
  const names = new Pool<string>();
  const parts = new Pool<PageData['parts'][number]>();
  const projects = projectsOf(result, names, parts);
  const denials = result.actions.filter(({ kind }) => kind === 'deny-tool');
  return {
    command,
    query: [command, ...filterOptions(result), 'query'].join(' '),
    spend: { bySource: result.spend.bySource, savedUsd: result.plan.savedUsd },
    choices: choicesOf(result.actions, names),
    denials: choicesOf(
      denials.map((action) => ({ ...action, bySwitch: false })),
      names,
    ),
    projects,
    leadProject: Math.max(
      0,
      projects.findIndex(({ project }) => project === result.startup[0]?.project),
    ),
    names: names.values,
    parts: parts.values,
  };
}
