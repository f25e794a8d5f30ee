import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as fc from 'fast-check';
import { afterAll } from 'vitest';

// Code that a test imports must not find the real home folder or managed settings either.
const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), 'cc-tool-audit-test-')));
Object.assign(process.env, {
  SCRATCH: scratch,
  HOME: scratch,
  CC_TOOL_AUDIT_MANAGED_DIR: path.join(scratch, 'managed'),
});
for (const name of Object.keys(process.env)) if (/^(CLAUDE|ANTHROPIC)/.test(name)) delete process.env[name];
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102), numRuns: Number(process.env.RUNS ?? 60) });
