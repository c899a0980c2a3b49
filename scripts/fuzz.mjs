// Damages sample shaders, or makes random programs, until the time or the count is up. docs/conformance.md has the method.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { buildSync } from 'esbuild';

const HANG_SECONDS = 20;
const HEAP_MB = 1024;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: 'string', default: '10' },
    first: { type: 'string', default: '0' },
    count: { type: 'string', default: `${2 ** 30}` },
    vulkan: { type: 'boolean' },
    out: { type: 'string', default: 'node_modules/.cache/fuzz' },
  },
});
const [name, ...folders] = positionals;
if (!name) {
  console.error(
    'usage: npm run fuzz -- TARGET [FOLDER...] [--minutes N] [--first SEED] [--count N] [--vulkan] [--out FOLDER]',
  );
  process.exit(2);
}

mkdirSync(values.out, { recursive: true });
const script = resolve(values.out, `${name}.mjs`);
buildSync({
  entryPoints: ['test/fuzz/worker.js'],
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  outfile: script,
});

const first = Number(values.first);
const end = first + Number(values.count);
const progress = new Int32Array(new SharedArrayBuffer(4)).fill(first);
const deadline = Date.now() + 60_000 * Number(values.minutes);
const faults = new Map();

/** Faults that differ only in names and numbers count as one. */
function note({ seed, input, fault }) {
  const key = fault
    .split('\n', fault.includes('\n    at ') ? 2 : 1)
    .join()
    .replace(/%\w+|\d+|'[^']*'/g, '');
  faults.set(key, (faults.get(key) ?? 0) + 1);
  if (faults.get(key) > 1) return;
  const { fileName = '', source = input, ...options } = input?.source === undefined ? {} : input;
  const path = join(values.out, `${name}-${seed}${fileName.replace(/^\w+/, '')}`);
  if (typeof source === 'string' || ArrayBuffer.isView(source)) writeFileSync(path, source);
  console.log(`${path} ${JSON.stringify(options)}\n${fault.split('\n', 4).join('\n')}`);
}

/** A worker that hangs or runs out of memory is replaced by one that starts at the next seed. */
function runWorker() {
  const workerData = { name, folders: ['examples', ...folders], progress, end, usesVulkan: values.vulkan };
  const worker = new Worker(script, {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, stackSizeMb: 1 },
  });
  let [seed, since] = [-1, Number.POSITIVE_INFINITY];
  let fault;
  const watch = setInterval(() => {
    if (seed !== progress[0] && since <= Date.now()) [seed, since] = [progress[0], Date.now()];
    if (Date.now() - since > 1000 * HANG_SECONDS) fault = `no end after ${HANG_SECONDS} s`;
    if (fault || Date.now() > deadline) worker.terminate();
  }, 250);
  worker.on('message', (message) => {
    if (message) note(message);
    else since = Date.now();
  });
  worker.on('error', (failure) => {
    if (since > Date.now()) throw failure;
    fault = failure.message;
  });
  return new Promise((resume) => worker.on('exit', resume)).then(() => {
    clearInterval(watch);
    if (fault) note({ seed: progress[0]++, fault });
  });
}

while (Date.now() < deadline && progress[0] < end) await runWorker();
const total = [...faults.values()].reduce((sum, count) => sum + count, 0);
console.log(`${name}: ${progress[0] - first} inputs, ${total} faults of ${faults.size} kinds`);
process.exitCode = total > 0 ? 1 : 0;
