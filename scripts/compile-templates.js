// An esbuild plugin that compiles the Eta templates into the bundle, which spares every audit doing so.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { Eta } from 'eta';

/** The command has every template. The page's script has those that it draws again, and the parts that they include. */
const MODULES = {
  'compiled-templates': { helpers: './src/report/template-helpers.ts', files: /\.eta$/ },
  'live-templates': {
    helpers: './src/report/live-helpers.ts',
    files: /^(live.[\w-]+|parts.(chart|code|grid|path))\.eta$/,
  },
};

async function exportsOf(file) {
  const options = {
    bundle: true,
    loader: { '.sql': 'text' },
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  };
  const { metafile } = await build({ entryPoints: [file], ...options });
  return Object.values(metafile.outputs)[0].exports;
}

async function templatesModule({ helpers, files }) {
  const eta = new Eta({ functionHeader: 'const { result, data, command, cronCommand, projectName } = this.page;' });
  const functions = readdirSync('templates', { recursive: true })
    .filter((file) => files.test(file))
    .sort()
    .map((file) => {
      const name = `/${file.replaceAll(path.sep, '/').replace(/\.eta$/, '')}`;
      return `'${name}'(it, options) { ${eta.compileToString(readFileSync(path.join('templates', file), 'utf8'))} }`;
    });
  return `import { ${await exportsOf(helpers)} } from '${helpers}'; export default { ${functions} };`;
}

export const compileTemplates = {
  name: 'compile-templates',
  setup(bundler) {
    bundler.onResolve({ filter: /^(compiled|live)-templates$/ }, ({ path }) => ({ path, namespace: 'eta' }));
    bundler.onLoad({ filter: /./, namespace: 'eta' }, async ({ path }) => ({
      contents: await templatesModule(MODULES[path]),
      resolveDir: '.',
    }));
  },
};
