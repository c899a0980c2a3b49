// Races spvkit against the native tools on a manifest of GLSL variants, a folder of WGSL and a folder of kernels.
// docs/performance.md gives the method.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { raceCompilers } from './compile.mjs';
import { checkDevice } from './device.mjs';
import { raceEngine } from './engine.mjs';
import { stop } from './harness.mjs';
import { raceModuleTools } from './modules.mjs';
import { raceOptimisers } from './optimize.mjs';
import { racePreprocessed } from './preprocessed.mjs';
import { measureScaling } from './scaling.mjs';
import { raceWgsl } from './wgsl.mjs';

const RACES = {
  compile: raceCompilers,
  preprocessed: racePreprocessed,
  modules: raceModuleTools,
  optimize: raceOptimisers,
};
const USAGE = `usage: npm run bench -- [SHADER_FOLDER MANIFEST] [--every N] [--only ${Object.keys(RACES).join('|')}] [--wgsl FOLDER] [--kernels FOLDER [--kernel NAME] [--device]] [--scaling]`;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    every: { type: 'string', default: '40' },
    only: { type: 'string' },
    wgsl: { type: 'string' },
    kernels: { type: 'string' },
    kernel: { type: 'string' },
    scaling: { type: 'boolean' },
    device: { type: 'boolean' },
  },
});
const [folder, manifest] = positionals;
const paths = [...positionals, values.wgsl, values.kernels].filter(Boolean);
if (
  (paths.length === 0 && !values.scaling) ||
  !paths.every(existsSync) ||
  (folder && !manifest) ||
  !(Number(values.every) >= 1)
)
  stop(USAGE);
if (values.only && !Object.hasOwn(RACES, values.only)) stop(USAGE);
if (!existsSync(new URL('../dist/index.js', import.meta.url))) stop('run `npm run build` first');

const library = await import('../dist/index.js');
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`);
const scratch = mkdtempSync(join(tmpdir(), 'spvkit-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

if (manifest) {
  const variants = readFileSync(manifest, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const sample = variants.filter((_, i) => i % Number(values.every) === 0);
  for (const [name, race] of Object.entries(RACES)) {
    if (name === (values.only ?? name)) await race({ library, folder, manifest, variants, sample, scratch });
  }
}
if (values.scaling) measureScaling({ scratch });
const runKernels = values.device ? checkDevice : raceEngine;
if (values.kernels) await runKernels({ library, kernelFolder: values.kernels, scratch, only: values.kernel });
if (values.wgsl) {
  await raceWgsl({ library, wgslFolder: values.wgsl });
  // Dawn keeps the event loop alive.
  process.exit();
}
