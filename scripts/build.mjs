// Bundles the library and the command. `tsc` writes the type declarations.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { shaderModuleTypes } from './shader-module-types.mjs';

const VULKAN = /\/node\/vulkan\/index\.js$/;
// biome-ignore format: a list
const TOOLS = [
  'compile', 'run', 'optimize/index', 'reflect/index', 'validate/index', 'text/assemble', 'text/disassemble',
  'base/format', 'base/error',
];

const { version, bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const licences = ['commander', 'fflate', 'papaparse', 'pngjs'].map(
  (name) => `${name}:\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`,
);
// Folding syntax turns constants into literals. Names and line breaks stay, so that a profile can be read.
const shared = { bundle: true, target: 'es2022', minifySyntax: true, logLevel: 'warning' };

/** commander loads this module for subcommands that are other programs. We have none, and loading takes 3 ms. */
const lazyChildProcess = {
  name: 'lazy child_process',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, namespace }) =>
      namespace === 'lazy' ? { external: true } : { path, namespace: 'lazy' },
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `exports.spawn = (...args) => require('${path}').spawn(...args);`,
    }));
  },
};

/** Leaves a source file out of a bundle, which imports `path` in its place. */
const importing = (filter, path) => ({
  name: `import ${path}`,
  setup: (bundler) => bundler.onResolve({ filter }, () => ({ path, external: true })),
});

const noVulkan = {
  name: 'no Vulkan',
  setup: (bundler) => bundler.onResolve({ filter: VULKAN }, () => ({ path: resolve('src/device/absent.ts') })),
};

rmSync('dist', { recursive: true, force: true });
// package.json leads `#vulkan` to the real thing only in Node, so a browser's bundle has none of it.
await build({
  ...shared,
  entryPoints: ['src/index.ts'],
  format: 'esm',
  outfile: 'dist/index.js',
  plugins: [importing(VULKAN, '#vulkan')],
});
// These throw the library's own SpvkitError, not a copy of it.
await build({
  ...shared,
  entryPoints: { vulkan: 'src/node/vulkan/index.ts', 'no-vulkan': 'src/device/absent.ts' },
  format: 'esm',
  outdir: 'dist',
  plugins: [importing(/\/error\.js$/, './index.js')],
});
// A bundler cannot drop a table whose making it cannot see through, but it drops whole files. So browsers get the
// library in chunks, cut by which tools need each source file. Node starts sooner from the one file above.
await build({
  ...shared,
  entryPoints: ['index', ...TOOLS].map((name) => `src/${name}.ts`),
  format: 'esm',
  splitting: true,
  outdir: 'dist/browser',
  plugins: [noVulkan],
});
await build({
  ...shared,
  entryPoints: { unplugin: 'src/unplugin/index.ts', 'webpack-loader': 'src/unplugin/webpack-loader.ts' },
  platform: 'node',
  format: 'esm',
  outdir: 'dist',
  plugins: [importing(/^\.\.\/index\.js$/, './index.js')],
});
writeFileSync('dist/client.d.ts', shaderModuleTypes((await import('../dist/unplugin.js')).SHADER_ENDINGS));
// Users of @webgpu/glslang both import and require it, and need only the GLSL front end.
for (const [format, ending] of [
  ['esm', 'js'],
  ['cjs', 'cjs'],
]) {
  await build({
    ...shared,
    entryPoints: ['src/webgpu-glslang.ts'],
    format,
    outfile: `dist/webgpu-glslang.${ending}`,
    footer: { js: format === 'cjs' ? 'module.exports = Object.assign(module.exports.default, module.exports);' : '' },
  });
}
// Each part of the command is one function, which src/cli/launch compiles through V8's code cache.
const { metafile } = await build({
  ...shared,
  metafile: true,
  entryPoints: ['src/cli/bundles/*.ts'],
  platform: 'node',
  format: 'iife',
  globalName: 'command',
  outdir: 'dist',
  plugins: [lazyChildProcess],
  // A cached script cannot import, so koffi is required.
  supported: { 'dynamic-import': false },
  define: { SPVKIT_VERSION: JSON.stringify(version) },
  banner: { js: '(function (require) {' },
  footer: { js: `return command;\n})\n/* The command includes ${licences.join('\nAnd ')}*/` },
});
// The launcher reads these without decoding, and esbuild escapes everything but regular expressions.
for (const path of Object.keys(metafile.outputs)) {
  const [found] = readFileSync(path, 'utf8').match(/.{0,20}\P{ASCII}/u) ?? [];
  if (found) throw new Error(`${path} must be ASCII: escape the last character of ${found}`);
}
// CommonJS, since Node starts it some milliseconds sooner than a module.
await build({
  ...shared,
  entryPoints: ['src/cli/launch/spvkit*.ts', 'src/cli/launch/worker.ts'],
  platform: 'node',
  format: 'cjs',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  banner: { js: '#!/usr/bin/env node' },
});
// A build system runs these by their paths, even from a checkout that npm has not linked.
for (const path of Object.values(bin)) chmodSync(path, 0o755);
