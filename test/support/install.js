import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

/** Installs a package beside the project's own dependencies, once, and gives its `node_modules`. */
export function installAside(spec) {
  const folder = path.resolve('.cache', spec.replace(/[^\w.]+/g, '-'));
  const isPinned = /@\d+\.\d+\.\d+$/.test(spec);
  if (!isPinned || !existsSync(path.join(folder, 'node_modules/.package-lock.json'))) {
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', spec], {
      stdio: ['ignore', 2, 2],
    });
  }
  return path.join(folder, 'node_modules');
}
