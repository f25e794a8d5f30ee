// Installs the real client and runs its tests with no network but loopback. CLAUDE_CODE_VERSION picks another version.
// Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { installAside } from '../support/install.js';

if (process.platform !== 'linux') throw new Error('These tests isolate the client with Linux namespaces.');
const modules = installAside(`@anthropic-ai/claude-code@${process.env.CLAUDE_CODE_VERSION ?? '2.1.358'}`);
const isolate =
  'ip link set lo up && { [ ! -d /etc/claude-code ] || mount -t tmpfs none /etc/claude-code; } && exec "$@"';
const { status } = spawnSync(
  'unshare',
  [
    ...(process.getuid() === 0 ? [] : ['--map-root-user']),
    '--net',
    '--mount',
    'sh',
    '-c',
    isolate,
    'sh',
    'node_modules/.bin/vitest',
    'run',
    '--project',
    'client',
    ...process.argv.slice(2),
  ],
  {
    stdio: 'inherit',
    env: {
      PATH: `${path.dirname(process.execPath)}:/usr/sbin:/sbin:/usr/bin:/bin`,
      REAL_CLIENT: path.join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    },
  },
);
process.exitCode = status ?? 1;
