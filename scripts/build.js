// Bundles the command, its worker and the report's script into dist. Node loads a few files far faster than hundreds.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  mainFields: ['module', 'main'],
  external: ['better-sqlite3', 'open'],
  outdir: 'dist',
  metafile: true,
  // Bundled CommonJS libraries still `require` Node's own modules.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
};
const builds = await Promise.all([
  build({ ...forNode, entryPoints: { cli: 'src/cli/main.ts' }, splitting: true }),
  build({ ...forNode, entryPoints: { worker: 'src/transcript/worker.ts' } }),
  build({
    entryPoints: { report: 'public/main.ts', style: 'public/style.css' },
    bundle: true,
    minify: true,
    target: 'es2022',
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
