import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { spawn, spawnSync } from 'cross-spawn';
import type { Installation } from '../setup/inventory.ts';
import { defaultConfigDir } from '../setup/locations.ts';
import { errorCode, UserError } from '../support/errors.ts';
import { isFolder, namesIn } from '../support/read-files.ts';
import { findProgram } from './find-program.ts';

const TIMEOUT_MS = 120_000;

export function requireClient(name = 'claude'): string {
  const program = findProgram(name);
  if (program) return program;
  throw new UserError(`Could not find ${name}. Put claude on your PATH, or name it with --claude.`);
}

export function versionOf(program: string): string | null {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', input: '', timeout: TIMEOUT_MS });
  return /^\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0] ?? null;
}

/** Points the client at the config folder that was audited, and at the `.claude.json` that goes with it. */
function locationOf({ configDir, stateFile }: Installation): NodeJS.ProcessEnv {
  if (configDir === defaultConfigDir()) return {};
  const home = path.dirname(stateFile);
  return home === configDir
    ? { CLAUDE_CONFIG_DIR: configDir }
    : { CLAUDE_CONFIG_DIR: undefined, HOME: home, USERPROFILE: home };
}

/** The client writes a subagent's meta file even for a session that it does not keep. */
function removeSessionFolder({ configDir }: Installation, session: string): void {
  const projects = path.join(configDir, 'projects');
  for (const name of namesIn(projects)) {
    const folder = path.join(projects, name, session);
    if (isFolder(folder)) rmSync(folder, { recursive: true });
  }
}

/** One headless turn. Its output may quote the user's configuration, so it is dropped. */
export async function runClient(
  program: string,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  installation: Installation,
): Promise<number | null> {
  const session = randomUUID();
  const child = spawn(program, ['-p', 'hi', '--no-session-persistence', `--session-id=${session}`, ...args], {
    cwd,
    env: { ...process.env, ...env, ...locationOf(installation) },
    stdio: 'ignore',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  try {
    const [code] = await once(child, 'exit');
    return code;
  } catch (error) {
    if (errorCode(error) === 'ABORT_ERR') return null;
    throw new UserError(`Could not start ${program} (${errorCode(error)}). Name another client with --claude.`);
  } finally {
    removeSessionFolder(installation, session);
  }
}
