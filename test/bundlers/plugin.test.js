import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import { rollup, watch } from 'rollup';
import * as vite from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import webpack from 'webpack';
import { installPackage } from '../support/installed.js';

const SCALE = `#version 460
#include "factor.glsl"
#include <offset.glsl>
layout(local_size_x = WIDTH) in;
layout(binding = 0) buffer Values { float values[]; };
void main() { values[gl_LocalInvocationIndex] = values[gl_LocalInvocationIndex] * FACTOR + OFFSET; }
`;
const FILES = {
  'scale.comp': SCALE,
  'factor.glsl': 'const float FACTOR = 3.0;\n',
  'library/offset.glsl': 'const float OFFSET = 0.5;\n',
  'empty.wgsl': '@compute @workgroup_size(7) fn nothing() {}',
  'main.js': `export { default as scale } from './scale.comp';
export { reflection as wide } from './scale.comp?WIDTH=2+2&spirv';
export { reflection as empty } from './empty.wgsl';`,
};

let project, plugin, library;

beforeAll(async () => {
  project = installPackage();
  const installed = (name) => import(pathToFileURL(createRequire(join(project, 'any.js')).resolve(name)).href);
  plugin = (await installed('spvkit/unplugin')).default;
  library = await installed('spvkit');
});
afterAll(() => rmSync(project, { recursive: true }));

function app(changes = {}) {
  const root = mkdtempSync(join(project, 'app-'));
  for (const [name, text] of Object.entries({ ...FILES, ...changes })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const options = { defines: { WIDTH: '2' }, includeDirs: [join(root, 'library')] };
  return { root, options, entry: join(root, 'main.js'), output: join(root, 'out', 'main.js') };
}

const viteConfig = ({ root, options }) => ({
  root,
  configFile: false,
  logLevel: 'silent',
  plugins: [plugin.vite(options)],
});
const esbuildConfig = ({ entry, output, options }) => ({
  entryPoints: [entry],
  outfile: output,
  bundle: true,
  format: 'esm',
  logLevel: 'silent',
  plugins: [plugin.esbuild(options)],
});

/** Each writes `output`, or throws. Those that can tell give the files that they would watch. */
const BUILDERS = {
  async vite(app) {
    const lib = { entry: app.entry, formats: ['es'], fileName: 'main' };
    await vite.build({ ...viteConfig(app), build: { lib, outDir: 'out' } });
  },
  async esbuild(app) {
    await esbuild.build(esbuildConfig(app));
  },
  async rollup({ entry, output, options }) {
    const bundle = await rollup({ input: entry, plugins: [plugin.rollup(options)] }).catch((error) => {
      throw new Error(`${error.loc.file}:${error.loc.line}:${error.loc.column}: ${error.message}`);
    });
    await bundle.write({ file: output });
    return bundle.watchFiles;
  },
  async webpack({ entry, output, options }) {
    const { compilation } = await promisify(webpack)({
      entry,
      mode: 'none',
      experiments: { outputModule: true },
      output: { path: dirname(output), filename: 'main.js', library: { type: 'module' } },
      plugins: [plugin.webpack(options)],
    });
    if (compilation.errors.length > 0) throw compilation.errors[0];
    return [...compilation.fileDependencies];
  },
};

const exportsOf = (path) => import(`data:text/javascript;base64,${readFileSync(path, 'base64')}`);

describe.each(Object.entries(BUILDERS))('%s', (name, build) => {
  test('a shader gives WGSL and its layouts', async () => {
    const made = app({ 'main.js': "export { wgsl, layouts } from './scale.comp';" });
    await build(made);
    const { wgsl, layouts } = await exportsOf(made.output);
    expect(wgsl).toContain('@compute @workgroup_size(2)');
    expect(layouts.bindGroupLayouts).toEqual([
      { entries: [{ binding: 0, visibility: 4, buffer: { type: 'storage' } }] },
    ]);
    // Unless it minifies, webpack keeps what is unused.
    if (name !== 'webpack') expect(readFileSync(made.output, 'utf8')).not.toMatch(/Uint32Array|workgroupSize/);
  });

  test('what WGSL lacks fails the build only if WGSL is asked for', async () => {
    const point = '#version 460\nvoid main() {\n  gl_PointSize = 2.0;\n}';
    await build(app({ 'point.vert': point, 'main.js': "export { spirv } from './point.vert';" }));
    const asking = app({ 'point.vert': point, 'main.js': "export { wgsl } from './point.vert?wgsl';" });
    await expect(build(asking)).rejects.toThrow(/no point size/);
  });

  test('a shader gives its words and its reflection, with includes and defines', async () => {
    const made = app();
    await build(made);
    const { scale, wide, empty } = await exportsOf(made.output);
    const values = Float32Array.of(1, 2, 3);
    await library.run(scale.spirv, { groups: [1, 1, 1], bindings: { values } });
    expect([...values]).toEqual([3.5, 6.5, 3]);
    expect(scale.reflection).toEqual(library.reflect(scale.spirv));
    expect(wide.entryPoints[0].workgroupSize).toEqual([4, 1, 1]);
    expect(empty.entryPoints[0]).toMatchObject({ name: 'nothing', workgroupSize: [7, 1, 1] });
  });

  test('an error is shown at its place in the include', async () => {
    const made = app({ 'factor.glsl': '\nconst float FACTOR = thre;\n' });
    // Only webpack shows our own text, which counts columns from 1.
    await expect(build(made)).rejects.toThrow(new RegExp(`factor.glsl:2:${name === 'webpack' ? 22 : 21}[^]*'thre'`));
  });
});

test.each(['rollup', 'webpack'])('%s is told to watch the includes', async (name) => {
  const made = app();
  const includes = [join(made.root, 'factor.glsl'), join(made.root, 'library', 'offset.glsl')];
  expect(await BUILDERS[name](made)).toEqual(expect.arrayContaining(includes));
});

test('esbuild builds again when a faulty include is mended', async () => {
  const made = app({ 'factor.glsl': 'const float FACTOR = thre;' });
  const errorCounts = [];
  const config = esbuildConfig(made);
  config.plugins.push({
    name: 'log',
    setup: (build) => build.onEnd(({ errors }) => void errorCounts.push(errors.length)),
  });
  const context = await esbuild.context(config);
  onTestFinished(() => context.dispose());
  await context.watch();
  await vi.waitFor(() => expect(errorCounts[0]).toBeGreaterThan(0), 60_000);
  writeFileSync(join(made.root, 'factor.glsl'), FILES['factor.glsl']);
  await vi.waitFor(() => expect(errorCounts.at(-1)).toBe(0), 60_000);
});

test("Vite's server compiles again when an include changes, and leaves ?raw alone", async () => {
  const made = app();
  const server = await vite.createServer({ ...viteConfig(made), server: { middlewareMode: true, ws: false } });
  onTestFinished(() => server.close());
  const codeOf = async (url) => (await server.transformRequest(url)).code;
  const before = await codeOf('/scale.comp');
  await vi.waitFor(
    async () => {
      // Written each time, since the watcher may not have been ready.
      writeFileSync(join(made.root, 'factor.glsl'), 'const float FACTOR = 5.0;');
      expect(await codeOf('/scale.comp')).not.toBe(before);
    },
    { timeout: 60_000, interval: 200 },
  );
  expect(await codeOf('/scale.comp?raw')).toContain('#version 460');
});

/** Each starts to watch, and calls `report` with whether a build has succeeded. */
const WATCHERS = {
  async esbuild(made, report) {
    const config = esbuildConfig(made);
    config.plugins.push({ name: 'log', setup: (build) => build.onEnd(({ errors }) => report(errors.length === 0)) });
    const context = await esbuild.context(config);
    onTestFinished(() => context.dispose());
    await context.watch();
  },
  rollup({ entry, output, options }, report) {
    const watcher = watch({ input: entry, output: { file: output }, plugins: [plugin.rollup(options)] });
    onTestFinished(() => watcher.close());
    watcher.on('event', ({ code }) => /BUNDLE_END|ERROR/.test(code) && report(code !== 'ERROR'));
  },
  webpack({ entry, output, options }, report) {
    const config = { entry, mode: 'none', output: { path: dirname(output) }, plugins: [plugin.webpack(options)] };
    const watcher = webpack(config).watch({}, (_, stats) => report(!stats.hasErrors()));
    onTestFinished(() => promisify(watcher.close).call(watcher));
  },
  async vite(made, report) {
    const server = await vite.createServer({ ...viteConfig(made), server: { middlewareMode: true, ws: false } });
    onTestFinished(() => server.close());
    const load = () =>
      server
        .transformRequest('/scale.comp')
        .then(Boolean, () => false)
        .then(report);
    server.watcher.on('change', (path) => path.endsWith('scale.comp') && load());
    await load();
  },
};

test.each(Object.keys(WATCHERS))('%s builds again when a missing include appears', async (name) => {
  const made = app();
  const include = join(made.root, 'library', 'offset.glsl');
  rmSync(include);
  const results = [];
  await WATCHERS[name](made, (succeeded) => void results.push(succeeded));
  await vi.waitFor(() => expect(results[0]).toBe(false), 30_000);
  // A watcher does not say when it is ready.
  await setTimeout(1000);
  writeFileSync(include, FILES['library/offset.glsl']);
  await vi.waitFor(() => expect(results.at(-1)).toBe(true), 30_000);
});

test('require and import give the same library', () => {
  const script = `import('spvkit').then(({ compile }) => console.log(compile === require('spvkit').compile))`;
  const args = ['--input-type=commonjs', '-e', script];
  expect(spawnSync(process.execPath, args, { cwd: project, encoding: 'utf8' }).stdout).toBe('true\n');
});

test('a filter chooses the files, and a wrong option is an error of the build', async () => {
  const made = app({ 'kernel.cs': SCALE, 'main.js': "export { reflection } from './kernel.cs';" });
  await BUILDERS.esbuild({ ...made, options: { ...made.options, filter: /(?<=\.)cs$/g } });
  expect((await exportsOf(made.output)).reflection.bindings).toHaveLength(1);
  await expect(BUILDERS.esbuild({ ...app(), options: { targetEnv: 'metal' } })).rejects.toThrow(/'metal'/);
});

test('TypeScript knows what a shader exports', () => {
  const compilerOptions = { strict: true, noEmit: true, module: 'preserve', types: ['spvkit/client'] };
  const { root } = app({
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['use.ts'] }),
    'use.ts': `import shader, { spirv } from './scale.comp';
import { reflection } from './scale.comp?WIDTH=4&spirv';
import spvkit from 'spvkit/unplugin';
export const right: [Uint32Array, number, string] = [spirv, shader.reflection.bindings[0].set, reflection.version];
export const wrong: string = spirv;
import { layouts, wgsl } from './scale.comp?wgsl';
export const forWebGpu: [string, number] = [wgsl, layouts.bindGroupLayouts[0].entries[0].visibility];
spvkit.vite({ defines: { WIDTH: '4' } });`,
  });
  const tsc = resolve('node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [tsc, '-p', '.'], { cwd: root, encoding: 'utf8' });
  expect(stdout.match(/^.*error.*$/gm)).toEqual([expect.stringMatching(/^use.ts\(5,.*Uint32Array/)]);
});

test('installing the package brings nothing else', () => {
  expect(readdirSync(join(project, 'node_modules')).filter((name) => !/^[.@]/.test(name))).toEqual(['spvkit']);
});
