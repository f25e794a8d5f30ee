import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';
import { distFile } from '../support/dist-file.ts';
import { errorCode, UserError } from '../support/errors.ts';
import { asObject, asText } from '../support/json.ts';
import { programsNamed } from '../support/programs.ts';

const OPENS_DATABASE = "new (require('better-sqlite3'))(':memory:')";

/** From version 13 it crashes a Node that is too old, where earlier ones fail to load. */
function isNodeTooOld(): boolean {
  const { engines } = asObject(createRequire(import.meta.url)('better-sqlite3/package.json'));
  const oldest = /^>=\s*(\d+)/.exec(asText(asObject(engines).node))?.[1];
  return Number.parseInt(process.versions.node, 10) < Number(oldest ?? 0);
}

/** Runs the same command in a Node that can open a database, and gives its exit code. */
function rerun(): number {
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

/** better-sqlite3 may work only in the major version of Node that installed it, and a hook or cron may start another. */
export async function inFittingNode(run: () => Promise<unknown>): Promise<void> {
  try {
    if (!isNodeTooOld()) return void (await run());
  } catch (error) {
    if (errorCode(error) !== 'ERR_DLOPEN_FAILED') throw error;
  }
  process.exitCode = rerun();
}
