#!/usr/bin/env node
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { packageFile } from '../package-file.ts';

// Compiling the bundle weighs on a small audit, so the build leaves V8's compiled code beside it.
// Another version of Node rejects that cache and compiles as usual.
const [bundle, cache] = [packageFile('dist/main.js'), packageFile('dist/main.cache')];
const script = new Script(`(function (require, __filename) {${readFileSync(bundle, 'utf8')}\n})`, {
  filename: bundle,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
if (process.env.CC_TOOL_AUDIT_WRITE_CODE_CACHE)
  process.on('exit', () => writeFileSync(cache, script.createCachedData()));
script.runInThisContext()(require, bundle);
