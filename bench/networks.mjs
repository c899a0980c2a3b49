// Networks in TensorFlow.js and ONNX Runtime Web, on `spvkit/webgpu` against Dawn on lavapipe.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { beside, printTable, stop } from './harness.mjs';
import { relativeError } from './jobs.mjs';

const TURNS = 3;
const WARM_RUNS = 30;
const TOLERANCE = 1e-4;

const JOBS = [
  ['tfjs', 'convolutional'],
  ['tfjs', 'transformer'],
  ['onnx', 'convolutional'],
  ['onnx', 'transformer'],
  ['tfjs', 'operations'],
];

function isInstalled(name) {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    console.log(`skipped what needs ${name}; run \`npm install --no-save --ignore-scripts ${name}\``);
  }
}

function canRunOnnx() {
  if (Number.parseInt(process.versions.node, 10) > 20) return isInstalled('onnxruntime-web');
  console.log('skipped ONNX Runtime Web, which needs a newer Node than 20');
}

function inNewProcess(job, side, runs, flags = []) {
  const { NODE_EXTRA_CA_CERTS: _, ...env } = { ...process.env, LP_NUM_THREADS: '1', MESA_SHADER_CACHE_DISABLE: 'true' };
  const args = [beside('one-network.mjs'), ...job, side, `${runs}`, ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8', maxBuffer: 2 ** 26 });
  if (status !== 0) stop(`${job.join(' ')} failed on ${side}: ${stderr}`);
  return { ...JSON.parse(stdout), stderr };
}

/** Gives each side's best times. Every run must agree with the library's own code for the CPU. */
function race(job, sides, turns) {
  const wanted = inNewProcess(job, 'reference', 0).results;
  const best = {};
  for (let turn = 0; turn < turns; turn++)
    for (const [side, flags] of Object.entries(sides)) {
      const { times, results, stderr } = inNewProcess(job, side, flags.includes('check') ? 1 : WARM_RUNS, flags);
      if (flags.includes('check')) process.stdout.write(stderr);
      for (const [name, values] of Object.entries(wanted)) {
        const error = relativeError(results[name], values);
        if (!(error <= TOLERANCE)) stop(`${job.join(' ')} on ${side}: '${name}' is off by ${error}`);
      }
      best[side] ??= times;
      for (const [kind, ms] of Object.entries(times)) best[side][kind] = Math.min(best[side][kind], ms);
    }
  return best;
}

export function raceNetworks({ only = '', backend, isChecked }) {
  const own = ['threads=1', ...(backend ? [`backend=${backend}`] : [])];
  const sides = { spvkit: isChecked ? [...own, 'check'] : own };
  if (isInstalled('webgpu')) sides.dawn = ['backend=vulkan', 'adapter=llvmpipe'];
  const hasOnnx = canRunOnnx();
  const jobs = JOBS.filter((job) => job.join(' ').includes(only) && (hasOnnx || job[0] !== 'onnx'));
  const results = jobs.map((job) => [job.join(' '), race(job, sides, isChecked ? 1 : TURNS)]);
  for (const [phase, title] of Object.entries({ warm: 'a warm run', first: 'the first result' })) {
    const rowOf = ({ spvkit, dawn }) => ({
      'spvkit ms': spvkit[phase],
      'Dawn ms': dawn?.[phase],
      'times as fast': dawn?.[phase] / spvkit[phase],
    });
    const rows = Object.fromEntries(results.map(([name, best]) => [name, rowOf(best)]));
    printTable(isChecked ? `${title}, checked` : title, rows);
  }
}
