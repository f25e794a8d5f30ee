// Installs the package outside the checkout, from `npm pack` and from git, and runs the demo from each.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const scratch = mkdtempSync(path.join(tmpdir(), 'cc-tool-audit-package-'));
const quietly = { encoding: 'utf8', maxBuffer: 2 ** 26, stdio: ['ignore', 'pipe', 'inherit'] };

function check(name, spec) {
  const prefix = path.join(scratch, name);
  mkdirSync(prefix);
  const { PATH } = process.env;
  execFileSync('npm', ['install', '--prefix', prefix, '--no-audit', '--no-fund', '--loglevel=error', spec], {
    ...quietly,
    cwd: prefix,
  });
  const run = (program, ...args) =>
    execFileSync(program, args, { ...quietly, cwd: prefix, env: { PATH, HOME: prefix } });
  const command = path.join(prefix, 'node_modules/.bin/cc-tool-audit');
  assert.match(run(command, '--demo', '--out', 'demo.html'), /Switch off Workflow/);
  assert.match(readFileSync(path.join(prefix, 'demo.html'), 'utf8'), /<canvas.*<\/html>/s);
  console.log(`${name}: the demo ran on Node ${run('node', '--version').trim()}`);
}

try {
  const tarball = path.join(
    scratch,
    execFileSync('npm', ['pack', '--silent', '--pack-destination', scratch], quietly).trim().split('\n').at(-1),
  );
  check('packed', tarball);
  check('git', `git+${pathToFileURL(process.cwd())}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
