// Races spvkit against the native tools, lavapipe and hand-written code. docs/performance.md gives the method.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { raceCompilers } from './compile.mjs';
import { checkDevice } from './device.mjs';
import { raceDispatches } from './dispatch.mjs';
import { raceChecked, raceEngine, raceFirstResults } from './engine.mjs';
import { raceGgml } from './ggml.mjs';
import { measureGrowth } from './growth.mjs';
import { beside, stop } from './harness.mjs';
import { raceImages } from './images.mjs';
import { measureInspection } from './inspect.mjs';
import { raceModuleTools } from './modules.mjs';
import { raceNetworks } from './networks.mjs';
import { raceOptimisers } from './optimize.mjs';
import { racePreprocessed } from './preprocessed.mjs';
import { measureScaling } from './scaling.mjs';
import { raceSubmits } from './submit.mjs';
import { measureToWgslGrowth, raceToWgsl } from './to-wgsl.mjs';
import { raceWgsl } from './wgsl.mjs';

const RACES = {
  compile: raceCompilers,
  preprocessed: racePreprocessed,
  modules: raceModuleTools,
  optimize: raceOptimisers,
};
const USAGE = `usage: npm run bench -- [--checked | --first | --device] [--kernels FOLDER]
       npm run bench -- --ggml SHADER_FOLDER [--checked | --inspect]
       npm run bench -- --dispatch [--against BUILT_CHECKOUT]
       npm run bench -- --submit
       npm run bench -- --images
       npm run bench -- --networks [--checked]
       npm run bench -- --growth
       npm run bench -- --scaling
       npm run bench -- --wgsl FOLDER
       npm run bench -- --to-wgsl SHADER_FOLDER --peers FOLDER [--every N]
       npm run bench -- --to-wgsl-growth
       npm run bench -- SHADER_FOLDER MANIFEST [--every N] [--only ${Object.keys(RACES).join('|')}]
The engine's benchmarks also take [--backend native|wasm] [--kernel PART_OF_A_NAME].`;

function readArguments() {
  const ofType = (type, names) => Object.fromEntries(names.map((name) => [name, { type }]));
  const options = {
    ...ofType('string', ['only', 'wgsl', 'kernels', 'kernel', 'ggml', 'backend', 'against']),
    ...ofType('boolean', [
      'scaling',
      'device',
      'checked',
      'inspect',
      'first',
      'dispatch',
      'submit',
      'growth',
      'images',
    ]),
    ...ofType('string', ['to-wgsl', 'peers', 'every']),
    networks: { type: 'boolean' },
    'to-wgsl-growth': { type: 'boolean' },
  };
  try {
    return parseArgs({ allowPositionals: true, options });
  } catch {
    stop(USAGE);
  }
}

const { positionals, values } = readArguments();
const [folder, manifest] = positionals;
values.every ??= values['to-wgsl'] ? '1' : '40';
const paths = [
  ...positionals,
  values['to-wgsl'],
  values.peers,
  values.wgsl,
  values.kernels,
  values.ggml,
  values.against,
].filter(Boolean);
for (const path of paths) if (!existsSync(path)) stop(`'${path}' does not exist`);
if ((folder && !manifest) || !(Number(values.every) >= 1)) stop(USAGE);
if (values.inspect && !values.ggml) stop(USAGE);
if (values.only && !Object.hasOwn(RACES, values.only)) stop(USAGE);
if (!existsSync(beside('../dist/index.js'))) stop('run `npm run build` first');

const library = await import('../dist/index.js');
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`);
const scratch = mkdtempSync(join(tmpdir(), 'spvkit-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

async function raceTools() {
  const variants = readFileSync(manifest, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const sample = variants.filter((_, i) => i % Number(values.every) === 0);
  for (const [name, race] of Object.entries(RACES)) {
    if (name === (values.only ?? name)) await race({ library, folder, manifest, variants, sample, scratch });
  }
}

const asked = [
  manifest && raceTools,
  values.scaling && measureScaling,
  values.checked && !values.ggml && !values.networks && raceChecked,
  values.first && raceFirstResults,
  values.device && checkDevice,
  values.ggml && (values.inspect ? measureInspection : raceGgml),
  values.dispatch && raceDispatches,
  values.submit && raceSubmits,
  values.images && raceImages,
  values.networks && raceNetworks,
  values.growth && measureGrowth,
  values.wgsl && raceWgsl,
  values['to-wgsl'] && raceToWgsl,
  values['to-wgsl-growth'] && measureToWgslGrowth,
].filter(Boolean);
const context = {
  library,
  scratch,
  kernelFolder: values.kernels ?? beside('kernels'),
  ggmlFolder: values.ggml,
  wgslFolder: values.wgsl,
  toWgslFolder: values['to-wgsl'],
  peers: values.peers,
  every: Number(values.every),
  only: values.kernel,
  backend: values.backend,
  against: values.against,
  isChecked: values.checked,
};
for (const benchmark of asked.length > 0 ? asked : [raceEngine]) await benchmark(context);
// Dawn keeps the event loop alive.
if (values.wgsl) process.exit();
