// Bundles the command, its worker and the report's script into dist. Node loads a few files far faster than hundreds.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { compileTemplates } from './compile-templates.js';

rmSync('dist', { recursive: true, force: true });

const builds = await Promise.all([
  build({
    entryPoints: { cli: 'src/cli/main.ts', worker: 'src/ingest/worker.ts' },
    bundle: true,
    platform: 'node',
    target: 'node26',
    mainFields: ['module', 'main'],
    external: ['better-sqlite3'],
    format: 'esm',
    // Each command loads only the code that it needs.
    splitting: true,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 160,
    // Libraries in CommonJS ask for Node's own modules with it.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    loader: { '.sql': 'text' },
    plugins: [compileTemplates],
    outdir: 'dist',
    metafile: true,
  }),
  build({
    entryPoints: { report: 'public/main.ts', style: 'public/style.css' },
    bundle: true,
    minify: true,
    target: 'es2022',
    plugins: [compileTemplates],
    outdir: 'dist/public',
    metafile: true,
  }),
]);

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
const notices = [...libraries].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace(/.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n----\n\n'));
