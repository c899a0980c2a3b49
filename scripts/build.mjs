// Builds the library and the command, as docs/architecture.md describes. `tsc` writes the type declarations.
import { appendFileSync, chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import { build } from 'esbuild';
import { bundledTextForEsbuild } from './bundled-text.mjs';
import { MODULE_URL, toCommonJs } from './commonjs.mjs';
import { shaderModuleTypes } from './shader-module-types.mjs';

/** For both Node and bundlers, by the name of the file that each becomes. */
const LIBRARY = {
  index: 'src/index.ts',
  'webgpu-glslang': 'src/tools/webgpu-glslang.ts',
  webgpu: 'src/hosts/webgpu/index.ts',
  'webgpu-register': 'src/hosts/webgpu/register.ts',
  vulkan: 'src/device/vulkan/index.ts',
  'no-vulkan': 'src/device/absent.ts',
};
const PLUGIN = { unplugin: 'src/tools/unplugin/index.ts', 'webpack-loader': 'src/tools/unplugin/webpack-loader.ts' };
/**
 * A bundler cannot drop a table whose making it cannot see through, but it drops whole files. So each tool is a cut.
 */
const TOOLS = {
  compile: 'src/compiler/compile.ts',
  run: 'src/run.ts',
  sweep: 'src/sweep.ts',
  arrays: 'src/job/buffers/arrays.ts',
  optimize: 'src/spirv/optimize/index.ts',
  reflect: 'src/spirv/reflect/index.ts',
  'to-wgsl': 'src/spirv/to-wgsl/index.ts',
  validate: 'src/spirv/validate/index.ts',
  assemble: 'src/spirv/text/assemble.ts',
  disassemble: 'src/spirv/text/disassemble.ts',
  format: 'src/base/format.ts',
};
/** package.json leads `#validator` and `#native` to the first of each pair in Node, and to the second in a browser. */
const BY_PLATFORM = {
  'validator-at-hand': 'src/spirv/validate/validator-at-hand.ts',
  'no-validator': 'src/spirv/validate/no-validator.ts',
  native: 'src/engine/targets/x86/index.ts',
  'no-native': 'src/engine/targets/no-native.ts',
};
const COMMAND = Object.fromEntries(
  readdirSync('src/tools/cli/parts')
    .filter((file) => file !== 'index.ts')
    .map((file) => [`cli-${basename(file, '.ts')}`, `src/tools/cli/parts/${file}`]),
);

const { version, bin } = JSON.parse(readFileSync('package.json', 'utf8'));
// Folding syntax turns constants into literals. Names and line breaks stay, so that a profile can be read.
const shared = { bundle: true, target: 'es2022', minifySyntax: true, outdir: 'dist', logLevel: 'warning' };

/** commander loads this module for subcommands that are other programs. We have none, and loading takes 3 ms. */
const lazyChildProcess = {
  name: 'lazy child_process',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'lazy' } : { external: true },
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `exports.spawn = (...args) => require('${path}').spawn(...args);`,
    }));
  },
};

const cuts = {
  name: 'cuts',
  setup(bundler) {
    // package.json leads `#vulkan` to the real thing only in Node, so a browser's bundle has none of it.
    bundler.onResolve({ filter: /\/device\/vulkan\/index\.js$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: '#vulkan', external: true } : undefined,
    );
  },
};

const VALIDATOR = /\/validator-at-hand\.js$/;
const lazyValidator = {
  name: 'lazy validator',
  setup(bundler) {
    bundler.onResolve({ filter: VALIDATOR }, () => ({ path: resolve('src/tools/node/lazy-validator.ts') }));
    bundler.onResolve({ filter: /^\.\/cli-validate\.cjs$/ }, () => ({ external: true }));
  },
};

/** What keeps a page's bundle small. */
const forBundlers = {
  name: 'for bundlers',
  setup(bundler) {
    bundler.onResolve({ filter: VALIDATOR }, () => ({ path: '#validator', external: true }));
    bundler.onResolve({ filter: /^\.\/x86\/index\.js$/ }, () => ({ path: '#native', external: true }));
    // The titles and summaries of extensions are only for the table in the docs.
    bundler.onLoad({ filter: /[\\/]src[\\/]compiler[\\/]glsl[\\/].*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/\b(?:summary|title):\s+(?:'[^'\\]*'|"[^"\\]*"),?/g, ''),
      loader: 'ts',
    }));
  },
};

/** Each source file goes into one chunk, with the others that just the same entry points need. */
const split = (entryPoints, options) =>
  build({
    ...shared,
    entryPoints,
    format: 'esm',
    splitting: true,
    platform: 'node',
    plugins: [cuts, bundledTextForEsbuild],
    ...options,
  });

function writeLicences(inputs) {
  const packages = new Set(inputs.flatMap((path) => path.match(/(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/) ?? []));
  for (const name of packages) {
    const licence = readFileSync(`node_modules/${name}/LICENSE`, 'utf8');
    appendFileSync('dist/LICENSES.txt', `The command includes ${name}:\n\n${licence}\n`);
  }
}

/** Gives the paths of the source files. */
async function splitToCommonJs(entryPoints, plugins) {
  const { outputFiles, metafile } = await split(entryPoints, {
    write: false,
    metafile: true,
    legalComments: 'none',
    outExtension: { '.js': '.cjs' },
    plugins: [bundledTextForEsbuild, ...plugins],
    define: { SPVKIT_VERSION: JSON.stringify(version), 'import.meta.url': MODULE_URL },
  });
  const inputs = Object.keys(metafile.inputs);
  for (const path of inputs.filter((input) => /^src\/.*\.ts$/.test(input))) {
    if (/^export let /m.test(readFileSync(path, 'utf8')))
      throw new Error(`${path} has an 'export let', whose changes another chunk would not see`);
  }
  for (const { path, text } of outputFiles) {
    // The launcher reads these without decoding, and esbuild escapes everything but regular expressions.
    const [found] = text.match(/\P{ASCII}.{0,20}/u) ?? [];
    if (found) throw new Error(`${path} must be ASCII: escape the first character of ${found}`);
    writeFileSync(path, await toCommonJs(text));
  }
  return inputs;
}

/** What `import` gives in Node: the code that `require` does. It starts sooner than as many ES modules would. */
function writeWrapper(name) {
  const names = Object.keys(createRequire(import.meta.url)(`../dist/${name}.cjs`));
  const exported = names.map((key) => `export ${key === 'default' ? key : `const ${key} =`} all.${key};\n`);
  const load = `const all = createRequire(import.meta.url)('./${name}.cjs');`;
  const start = `import { createRequire } from 'node:module';\n${load}`;
  writeFileSync(`dist/${name}.js`, `${start}\n${exported.join('')}`);
}

rmSync('dist', { recursive: true, force: true });
await split(
  { ...LIBRARY, ...TOOLS, ...BY_PLATFORM },
  { outdir: 'dist/esm', plugins: [cuts, bundledTextForEsbuild, forBundlers] },
);
// The command's many cuts would slow the library, which Node loads whole, and file by file.
await splitToCommonJs({ ...LIBRARY, node: 'src/tools/node/index.ts', ...PLUGIN }, [cuts]);
writeLicences(await splitToCommonJs(COMMAND, [lazyChildProcess, lazyValidator]));
// Users of @webgpu/glslang call what they require.
appendFileSync('dist/webgpu-glslang.cjs', 'module.exports = Object.assign(module.exports.default, module.exports);\n');
for (const name of ['index', 'node', 'webgpu', 'webgpu-register', 'webgpu-glslang', 'unplugin']) writeWrapper(name);
await build({
  ...shared,
  entryPoints: ['src/tools/cli/launch/spvkit*.ts', 'src/tools/cli/launch/worker.ts'],
  platform: 'node',
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  banner: { js: '#!/usr/bin/env node' },
});
// `spvkit exec` compiles these on first use.
cpSync('src/hosts/vulkan/library', 'dist/driver', { recursive: true, filter: (path) => !path.endsWith('.ts') });
// A build system runs these by their paths, even from a checkout that npm has not linked.
for (const path of Object.values(bin)) chmodSync(path, 0o755);
writeFileSync('dist/client.d.ts', shaderModuleTypes((await import('../dist/unplugin.js')).SHADER_ENDINGS));
