// Kernels on images, against lavapipe.
import { readFileSync } from 'node:fs';
import { beside, printTable, stop, workingBackends } from './harness.mjs';
import { filled, relativeError } from './jobs.mjs';

const TURNS = 3;
const RUNS_IN_A_TURN = 4;

const FORMATS = {
  rgba32f: { format: 'rgba32float', type: 'f32', fill: 'uniform', tolerance: 1e-5 },
  rgba16f: { format: 'rgba16float', type: 'f16', fill: 'uniform', tolerance: 2e-3 },
  rgba8: { format: 'rgba8unorm', type: 'u8', fill: 'bits', tolerance: 1e-2 },
};

const TENSOR = [256, 256, 8];
/** A shader, its format, and the size of each image. The first is the result. */
// biome-ignore format: a table
const JOBS = [
  ['convolve', 'rgba32f', [56, 56, 8], [58, 58, 8], [288, 8]],
  ['convolve', 'rgba16f', [56, 56, 8], [58, 58, 8], [288, 8]],
  ['add', 'rgba32f', TENSOR, TENSOR, TENSOR],
  ['add', 'rgba16f', TENSOR, TENSOR, TENSOR],
  ['resize', 'rgba8', [1024, 768], [700, 500]],
];

async function hasLavapipe({ listDevices }) {
  process.env.LP_NUM_THREADS = '1';
  const devices = await listDevices().catch(() => []);
  if (devices.some(({ name }) => name.includes('llvmpipe'))) return true;
  console.log('skipped lavapipe, which is not installed');
}

/**
 * What a dispatch adds to the processor time of one with a single workgroup. On a busy machine the clock wrongs the
 * slower side, whose every run is interrupted.
 */
async function processorMs(kernel, job) {
  const best = [Infinity, Infinity];
  for (let run = 0; run < 2 * RUNS_IN_A_TURN; run++) {
    const start = process.cpuUsage();
    await kernel.dispatch(run % 2 === 0 ? job : { ...job, groups: [1, 1, 1] });
    const { user, system } = process.cpuUsage(start);
    best[run % 2] = Math.min(best[run % 2], (user + system) / 1000);
  }
  return best[0] - best[1];
}

async function race(library, [shader, qualifier, ...sizes], sides) {
  const { format, type, fill, tolerance } = FORMATS[qualifier];
  const source = readFileSync(beside(`images/${shader}.comp`), 'utf8');
  const { spirv } = library.compile(source, { defines: { FORMAT: qualifier }, optimize: true });
  const images = sizes.map((size, binding) => {
    const count = size.reduce((product, length) => product * length, 4);
    return { data: filled({ binding, type, count, fill }), format, size };
  });
  const bindings = Object.fromEntries(images.map((image, binding) => [`0.${binding}`, image]));
  const [{ data }, [width, height, depth = 1]] = [images[0], sizes[0]];
  const job = { groups: [width / 8, height / 8, depth], bindings };
  const kernels = await Promise.all(Object.values(sides).map((options) => library.createKernel(spirv, options)));
  const best = {};
  let wanted;
  for (let turn = 0; turn < TURNS; turn++)
    for (const [i, name] of Object.keys(sides).entries()) {
      data.fill(0);
      for (let run = 0; run < RUNS_IN_A_TURN; run++) {
        const { dispatchMs } = await kernels[i].dispatch(job);
        best[name] = Math.min(best[name] ?? dispatchMs, dispatchMs);
      }
      const got = type === 'f16' ? library.decodeFloats(data, 'f16') : data.slice();
      wanted ??= got;
      const error = relativeError(got, wanted);
      if (!(error <= tolerance)) stop(`${shader} on ${qualifier}, ${name}: the result is off by ${error}`);
    }
  if (best.lavapipe) best.lavapipe = Math.min(best.lavapipe, await processorMs(kernels[0], job));
  return best;
}

export async function raceImages({ library, only, backend }) {
  const backends = backend ? [backend] : await workingBackends(library);
  const sides = (await hasLavapipe(library)) ? { lavapipe: { device: 'vulkan', vulkanDevice: 'llvmpipe' } } : {};
  for (const name of backends) sides[name] = { backend: name, threads: 1 };
  const results = [];
  for (const job of JOBS) {
    const name = `${job[0]} ${job[1]}`;
    if (name.includes(only ?? '')) results.push([name, await race(library, job, sides)]);
  }
  for (const name of backends) {
    const rowOf = ({ lavapipe = Number.NaN, [name]: ms }) => ({
      'engine ms': ms,
      'lavapipe ms': lavapipe,
      'against lavapipe': lavapipe / ms,
    });
    printTable(`${name}, images: times as fast`, Object.fromEntries(results.map(([job, best]) => [job, rowOf(best)])));
  }
}
