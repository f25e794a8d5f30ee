import { realpathSync } from 'node:fs';
import path from 'node:path';
import { PART_GROUPS } from '../../plan/part-groups.ts';
import { type Check, check, type Problem } from '../../probe/check.ts';
import { requireClient } from '../../probe/client.ts';
import { findProgram } from '../../probe/find-program.ts';
import { defaultConfigDir } from '../../setup/locations.ts';
import { ranked, sum } from '../../support/collections.ts';
import { UsageError, UserError } from '../../support/errors.ts';
import { counted, list, number } from '../../support/format.ts';
import { isFolder } from '../../support/read-files.ts';
import type { Options } from '../options.ts';
import { columns, print, printJson } from '../terminal.ts';
import { configDirsOf, refuseDemoAndRedact } from '../workspace.ts';

const MOST_PARTS = 8;

function problemLines(heading: string, problems: Problem[]): string[] {
  const placeOf = ({ file, line }: Problem): string => `${file ?? 'environment'}${line === null ? '' : `:${line}`}`;
  return problems.length > 0 ? [heading, ...problems.map((one) => `  ${placeOf(one)}: ${one.message}`), ''] : [];
}

function partLines({ parts }: Check): string[] {
  const row = (label: string, own: Check['parts']): string[] => [
    label,
    number(sum(own, ({ chars }) => chars)),
    number(sum(own, ({ tokens }) => tokens)),
  ];
  const groups = ranked(
    Map.groupBy(parts, ({ group }) => group),
    ([, own]) => sum(own, ({ tokens }) => tokens),
    ([group]) => group,
  );
  const rows = groups.flatMap(([group, own]) => [
    row(PART_GROUPS[group], own),
    ...own.slice(0, MOST_PARTS).map((part) => row(`  ${part.name}`, [part])),
    ...(own.length > MOST_PARTS ? [row(`  ${own.length - MOST_PARTS} more`, own.slice(MOST_PARTS))] : []),
  ]);
  return columns([['First request', 'Characters', 'Tokens, estimated'], ...rows, row('All', parts)], [1, 2]);
}

function describe(result: Check): string[] {
  const { project, problems, notes, startupTokens, model, unmeasured, unapprovedServers } = result;
  const startup =
    startupTokens === null
      ? [`The first request was not measured. ${unmeasured}`]
      : [
          ...partLines(result),
          '',
          `A headless session in ${project} starts at about ${number(startupTokens)} tokens on ${model}, estimated from its characters. No hook ran.`,
          ...(unapprovedServers.length > 0
            ? [
                `MCP servers that you have not approved were not started, and are not counted: ${list(unapprovedServers, 12)}.`,
              ]
            : []),
        ];
  return [
    ...problemLines(`${counted(problems.length, 'problem')}:`, problems),
    ...problemLines('Worth knowing, if not intended:', notes),
    ...(problems.length === 0 ? ['No problem was found in settings, agents, skills or rules.', ''] : []),
    ...startup,
  ];
}

function configDirOf(options: Options): string {
  // A machine that only builds has no config folder, and needs none.
  const [configDir, ...others] = options.configDir ? configDirsOf(options) : [defaultConfigDir()];
  if (others.length > 0) throw new UsageError('check takes one --config-dir.');
  return configDir;
}

export async function checkCommand(options: Options & { budget?: number; claude?: string }): Promise<void> {
  refuseDemoAndRedact('check', options);
  const { budget, claude, project = '.' } = options;
  if (!isFolder(project)) throw new UsageError(`--project ${path.resolve(project)} is not a folder.`);
  const program = claude === undefined ? findProgram('claude') : requireClient(claude);
  const result = await check(configDirOf(options), realpathSync(project), program);
  if (options.json) printJson(result);
  else print(...describe(result));

  const { startupTokens, unmeasured, problems } = result;
  if (problems.length > 0) process.exitCode = 1;
  if (budget === undefined) return;
  if (startupTokens === null) throw new UserError(`--budget needs the first request to be measured. ${unmeasured}`);
  if (startupTokens > budget)
    throw new UserError(
      `The first request is about ${number(startupTokens)} tokens, ${number(startupTokens - budget)} above the budget of ${number(budget)}.`,
    );
}
