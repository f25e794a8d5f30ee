import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';

export const RELEASE = '303822d';

/** Builds the first release out of git history, once, on today's dependencies. Gives its command. */
export function releasedCommand() {
  const folder = path.resolve('.cache', `release-${RELEASE}`);
  const command = path.join(folder, 'dist/cli.js');
  if (existsSync(command)) return command;
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-x', '-C', folder], {
    input: execFileSync('git', ['archive', RELEASE], { maxBuffer: 2 ** 26 }),
  });
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: folder, stdio: ['ignore', 2, 2] });
  return command;
}
