import path from 'node:path';
import { shellWord } from '../support/format.ts';
import type { Options } from './options.ts';

/** The variables that move the default history and database. */
const PLACE_VARIABLES = ['CLAUDE_CONFIG_DIR', 'XDG_DATA_HOME'];

/**
 * The command that reaches the same history again. A demo, or a report for sharing, is not about its reader's setup, so
 * its commands keep the option with which all that would write there is refused.
 */
export function commandFor({ configDir = [], db, redact, demo }: Options): string {
  if (demo || redact) return `cc-tool-audit ${demo ? '--demo' : '--redact'}`;
  const option = (name: string, value: string): string => `--${name} ${shellWord(path.resolve(value))}`;
  const places = [
    ...configDir.map((dir) => option('config-dir', dir)),
    ...(db === undefined ? [] : [option('db', db)]),
  ];
  return ['cc-tool-audit', ...places].join(' ');
}

/** The same for cron, which lacks this shell's variables. */
export function cronCommandFor(options: Options): string {
  const variables = options.demo || options.redact ? [] : PLACE_VARIABLES.filter((name) => process.env[name]);
  const assignments = variables.map((name) => `${name}=${shellWord(path.resolve(process.env[name] ?? ''))}`);
  return [...assignments, commandFor(options)].join(' ');
}
