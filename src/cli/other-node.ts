import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { distFile } from '../support/dist-file.ts';
import { UserError } from '../support/errors.ts';
import { programsNamed } from '../support/programs.ts';

const OPENS_DATABASE = "new (require('better-sqlite3'))(':memory:')";

/**
 * better-sqlite3 loads only in the major version of Node that installed it, and a hook or cron may start another.
 * Runs the same command in a Node that can load it, and gives its exit code.
 */
export function rerunInFittingNode(): number {
  const [, command = '', ...args] = process.argv;
  const cli = distFile('cli.js');
  // A global install links the command beside its own Node.
  const node = [path.join(path.dirname(command), 'node'), 'node']
    .flatMap(programsNamed)
    .find((one) => spawnSync(one, ['-e', OPENS_DATABASE], { cwd: path.dirname(cli), stdio: 'ignore' }).status === 0);
  if (node) return spawnSync(node, [cli, ...args], { stdio: 'inherit' }).status ?? 1;
  throw new UserError(
    `better-sqlite3 was not built for Node ${process.version}. Put the Node that installed cc-tool-audit on your PATH, or install it again with this one.`,
  );
}
