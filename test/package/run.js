// Installs the package outside the checkout, from `npm pack` and from git, and runs the demo from each.
// Each argument is the folder of another Node installation to run the packed package on.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const scratch = mkdtempSync(path.join(tmpdir(), 'cc-tool-audit-package-'));
const thisNode = path.dirname(path.dirname(process.execPath));
const otherNodes = process.argv.slice(2).map((folder) => path.resolve(folder));
const quietly = { encoding: 'utf8', maxBuffer: 2 ** 26, stdio: ['ignore', 'pipe', 'inherit'] };

function check(name, spec, nodeFolder) {
  const prefix = path.join(scratch, name);
  mkdirSync(prefix);
  const PATH = [path.join(nodeFolder, 'bin'), process.env.PATH].join(path.delimiter);
  // The native addon has to be built for the Node that will load it.
  const env = { ...process.env, PATH, npm_config_nodedir: nodeFolder };
  execFileSync('npm', ['install', '--prefix', prefix, '--no-audit', '--no-fund', '--loglevel=error', spec], {
    ...quietly,
    cwd: prefix,
    env,
  });
  const run = (program, ...args) =>
    execFileSync(program, args, { ...quietly, cwd: prefix, env: { PATH, HOME: prefix } });
  const command = path.join(prefix, 'node_modules/.bin/cc-tool-audit');
  assert.match(run(command, '--demo', '--out', 'demo.html'), /Switch off Workflow/);
  assert.match(readFileSync(path.join(prefix, 'demo.html'), 'utf8'), /<canvas.*<\/html>/s);
  console.log(`${name}: the demo ran on Node ${run('node', '--version').trim()}`);
  // A hook may start the command in another Node than the one that installed it.
  for (const other of [thisNode, ...otherNodes].filter((folder) => folder !== nodeFolder))
    assert.match(run(path.join(other, 'bin/node'), command, '--demo', '--json'), /"schemaVersion":1/);
}

try {
  const tarball = path.join(
    scratch,
    execFileSync('npm', ['pack', '--silent', '--pack-destination', scratch], quietly).trim().split('\n').at(-1),
  );
  check('packed', tarball, thisNode);
  check('git', `git+${pathToFileURL(process.cwd())}`, thisNode);
  for (const folder of otherNodes) check(`packed-${path.basename(folder)}`, tarball, folder);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
