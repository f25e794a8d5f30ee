#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { engines, version } from '../../package.json';
import { errorCode, errorMessage, UsageError, UserError } from '../support/errors.ts';
import { type Options, parseLimit, parseSince, parseUntil } from './options.ts';
import { notice, print } from './terminal.ts';

const EXAMPLES = `
Examples:
  cc-tool-audit --open                      audit your history and open the report
  cc-tool-audit --demo --open               the same on a generated history
  cc-tool-audit --since 30d --project api   one project, the last 30 days
  cc-tool-audit verify                      measure the plan on your own client
  cc-tool-audit apply deny-tool:Workflow    apply one action
  cc-tool-audit check --budget 30000        for CI: faulty settings, or too large a start
  cc-tool-audit query tools --select name,calls --limit 5`;

const CLIENT_OPTION = ['--claude <program>', 'the client to run (default: claude on your PATH)'] as const;

// Each command loads its own code, which keeps `--help` and `ingest` quick.
const program = new Command('cc-tool-audit')
  .description(
    'Audit Claude Code from its transcripts: what is loaded and never used, which subagents run on the wrong model, and the settings that fix it.',
  )
  .version(version)
  .option(
    '--config-dir <dir>',
    'a Claude Code config folder; repeatable (default: CLAUDE_CONFIG_DIR, else ~/.claude)',
    (dir: string, dirs: string[] = []) => [...dirs, dir],
  )
  .option('--db <file>', 'the database (default: in your data folder)')
  .option('--out <file>', 'the report (default: in your data folder)')
  .option('--since <date>', 'show from this day on: 2026-12-01, or 30d', parseSince)
  .option('--until <date>', 'show up to and including this day', parseUntil)
  .option('--project <dir>', 'show one project, by path or folder name')
  .option('--json', 'print JSON in place of the summary; the report is written only with --out')
  .option('--open', 'open the report in a browser')
  .option('--redact', 'replace projects, paths and private names with aliases, for sharing')
  .option('--demo', 'audit a generated history, and leave your database alone')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({
    writeOut: (text) => print(...text.trimEnd().split('\n')),
    outputError: (message) => notice(...message.trimEnd().split('\n')),
  })
  .showHelpAfterError('Run cc-tool-audit --help for usage.')
  .addHelpText('after', EXAMPLES)
  .exitOverride()
  .allowExcessArguments();

function command(name: string, description: string): Command {
  return program.command(name).description(description).allowExcessArguments(false);
}

program.action(async (options: Options) => {
  const [unknown] = program.args;
  if (unknown !== undefined)
    throw new UsageError(
      `There is no command "${unknown}". The commands are ${program.commands.map((known) => known.name()).join(', ')}.`,
    );
  await (await import('./commands/audit.ts')).auditCommand(options);
});
command('ingest', 'store what is new, silently: for cron or a SessionEnd hook').action(async () =>
  (await import('./commands/ingest.ts')).ingestCommand(program.opts()),
);
command('apply [id...]', 'show the diff, ask, and write; with no id, every startup action')
  .option('--except <id...>', 'leave these out')
  .option('-y, --yes', 'do not ask')
  .option('--dry-run', 'show the diff and stop')
  .option('--full', 'show a long diff file by file')
  .addOption(
    new Option('--model <alias>', 'the model that model actions choose').choices(['sonnet', 'haiku']).default('sonnet'),
  )
  .action(async (ids: string[], own) =>
    (await import('./commands/apply.ts')).applyCommand(ids, { ...program.opts(), ...own }),
  );
command('undo [id...]', 'take applied actions back; with no id, the last apply')
  .option('--skip-missing', 'give up on files that are gone for good')
  .action(async (ids: string[], own) =>
    (await import('./commands/undo.ts')).undoCommand(ids, { ...program.opts(), ...own }),
  );
command('keep <id>', 'stop proposing an action')
  .option('--forget', 'propose it again')
  .action(async (id: string, own) =>
    (await import('./commands/keep.ts')).keepCommand(id, { ...program.opts(), ...own }),
  );
command('verify [id...]', 'measure actions on your own client, without applying them or spending tokens')
  .option(...CLIENT_OPTION)
  .action(async (ids: string[], own) =>
    (await import('./commands/verify.ts')).verifyCommand(ids, { ...program.opts(), ...own }),
  );
command('check', 'check a project’s configuration and measure its first request; needs no history')
  .option('--budget <tokens>', 'fail if the first request is larger', parseLimit)
  .option(...CLIENT_OPTION)
  .action(async (own) => (await import('./commands/check.ts')).checkCommand({ ...program.opts(), ...own }));
command('query [table]', 'print one table of the audit as JSON')
  .option('--select <fields>', 'only these fields, separated by commas')
  .option('--sort <field>', 'order by this field, largest first')
  .option('--limit <rows>', 'rows a page', parseLimit, 50)
  .option('--cursor <cursor>', 'the nextCursor of the page before')
  .option('--detailed', 'every field')
  .action(async (name: string | undefined, own) =>
    (await import('./commands/query.ts')).queryCommand(name, { ...program.opts(), ...own }),
  );
command('forget <project>', 'delete one project’s facts from the database')
  .option('-y, --yes', 'do not ask')
  .action(async (project: string, own) =>
    (await import('./commands/forget.ts')).forgetCommand(project, { ...program.opts(), ...own }),
  );

async function main(): Promise<void> {
  // A hook or cron may find another Node than the user's shell does, and an old one crashes with no word of why.
  const oldest = Number(engines.node.replace('>=', ''));
  if (Number.parseInt(process.versions.node, 10) < oldest)
    throw new UserError(
      `This is Node ${process.version}. Put Node ${oldest} or later first on the PATH that starts it.`,
    );
  await program.parseAsync();
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isExpected = error instanceof UserError || (error instanceof Error && 'syscall' in error);
  notice(
    ...(isExpected || !(error instanceof Error)
      ? [`cc-tool-audit: ${errorMessage(error)}`]
      : `cc-tool-audit: this is a bug. ${error.stack}`.split('\n')),
  );
  return error instanceof UsageError ? 2 : 1;
}

// Work under way, such as an apply, still finishes. EPIPE is a reader such as `head` that has seen enough.
process.stdout.once('error', (error) => {
  if (errorCode(error) === 'EPIPE') return;
  notice(`cc-tool-audit: could not write the output (${errorMessage(error)}).`);
  process.exitCode ||= 1;
});
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
main().catch((error: unknown) => {
  process.exitCode = exitCodeFor(error) || process.exitCode;
});
