// An esbuild plugin that compiles the Eta templates into the bundle, which spares every audit doing so.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { Eta } from 'eta';

const HELPERS = './src/report/template-helpers.ts';

async function exportsOf(file) {
  const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm', write: false, metafile: true };
  const { metafile } = await build({ entryPoints: [file], ...options });
  return Object.values(metafile.outputs)[0].exports;
}

async function templatesModule() {
  const eta = new Eta({ functionHeader: 'const { result, command, projectName } = this.page;' });
  const functions = readdirSync('templates', { recursive: true })
    .filter((file) => file.endsWith('.eta'))
    .sort()
    .map((file) => {
      const name = `/${file.replaceAll(path.sep, '/').replace(/\.eta$/, '')}`;
      return `'${name}'(it, options) { ${eta.compileToString(readFileSync(path.join('templates', file), 'utf8'))} }`;
    });
  return `import { ${await exportsOf(HELPERS)} } from '${HELPERS}'; export default { ${functions} };`;
}

export const compileTemplates = {
  name: 'compile-templates',
  setup(bundler) {
    bundler.onResolve({ filter: /^compiled-templates$/ }, ({ path }) => ({ path, namespace: 'eta' }));
    bundler.onLoad({ filter: /./, namespace: 'eta' }, async () => ({
      contents: await templatesModule(),
      resolveDir: '.',
    }));
  },
};
