// Bundles the command, its worker and the report's script into dist. Node loads a few files far faster than hundreds.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { compileTemplates } from './compile-templates.js';

rmSync('dist', { recursive: true, force: true });

const builds = await Promise.all([
  build({
    entryPoints: { cli: 'src/cli/launch.ts', main: 'src/cli/main.ts', worker: 'src/ingest/worker.ts' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    external: ['better-sqlite3'],
    // CommonJS starts sooner than Node's module loader does.
    format: 'cjs',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: "'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
    plugins: [compileTemplates],
    outdir: 'dist',
    metafile: true,
  }),
  build({
    entryPoints: { report: 'public/main.ts', style: 'public/style.css' },
    bundle: true,
    minify: true,
    target: 'es2022',
    outdir: 'dist/public',
    metafile: true,
  }),
]);

writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');

// A run of the demo compiles the code that an audit needs. The command works without the cache, should this fail.
const scratch = mkdtempSync(path.join(tmpdir(), 'cc-tool-audit-build-'));
spawnSync(process.execPath, ['dist/cli.js', '--demo', '--out', path.join(scratch, 'demo.html')], {
  env: { HOME: scratch, CC_TOOL_AUDIT_WRITE_CODE_CACHE: '1' },
});
rmSync(scratch, { recursive: true });

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
const notices = [...libraries].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace(/.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n----\n\n'));
