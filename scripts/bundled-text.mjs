// Resolves `import text from './module.js?bundled'` to the text of that module, bundled with all that it imports.
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';

const SUFFIX = /\.js\?bundled$/;

const sourceOf = (specifier, importer) => resolve(dirname(importer), specifier.replace(SUFFIX, '.ts'));

async function moduleFor(path) {
  const { outputFiles } = await build({
    entryPoints: [path],
    bundle: true,
    write: false,
    format: 'iife',
    target: 'es2022',
    minify: true,
  });
  return `export default ${JSON.stringify(outputFiles[0].text)};`;
}

export const bundledTextForEsbuild = {
  name: 'bundled text',
  setup(bundler) {
    bundler.onResolve({ filter: SUFFIX }, ({ path, importer }) => ({
      path: 'text',
      namespace: 'bundled',
      suffix: `?${path}`,
      pluginData: sourceOf(path, importer),
    }));
    bundler.onLoad({ filter: /./, namespace: 'bundled' }, async ({ pluginData }) => ({
      contents: await moduleFor(pluginData),
    }));
  },
};

const [PREFIX, ENDING] = ['\0bundled:', '.js'];

export const bundledTextForVite = {
  name: 'bundled text',
  enforce: 'pre',
  // Vitest's cache does not know the files that went into the text.
  configureVitest: (vitest) =>
    vitest.experimental_defineCacheKeyGenerator(({ id }) => (id.includes(PREFIX) ? false : '')),
  resolveId: (specifier, importer) => (SUFFIX.test(specifier) ? PREFIX + sourceOf(specifier, importer) + ENDING : null),
  load: (id) => (id.startsWith(PREFIX) ? moduleFor(id.slice(PREFIX.length, -ENDING.length)) : null),
};
