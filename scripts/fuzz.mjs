// Damages sample shaders, or makes random programs, until the time or the count is up. docs/conformance.md has the
// method.
import { fork } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { bundledTextForEsbuild } from './bundled-text.mjs';

const HANG_SECONDS = 20;
const HEAP_MB = 1024;
const CACHE = 'node_modules/.cache/fuzz';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: 'string', default: '10' },
    first: { type: 'string', default: '0' },
    count: { type: 'string', default: `${2 ** 30}` },
    vulkan: { type: 'boolean' },
    against: { type: 'string' },
    without: { type: 'string', default: '' },
    'compile-every': { type: 'string', default: '10' },
    out: { type: 'string', default: CACHE },
  },
});
const [name, ...folders] = positionals;
if (!name) {
  console.error(`usage: npm run fuzz -- TARGET [FOLDER...] [--minutes N] [--first SEED] [--count N] [--out FOLDER]
       npm run fuzz -- programs [--vulkan] ...
       npm run fuzz -- races [--compile-every N] ...
       npm run fuzz -- backends [--against BUILT_CHECKOUT] [--without FEATURE,...] ...`);
  process.exit(2);
}

for (const folder of [CACHE, values.out]) mkdirSync(folder, { recursive: true });
// The script lies where it finds the packages. Several fuzzers may share the folder.
const script = resolve(CACHE, `${name}-${process.pid}.mjs`);
await build({
  entryPoints: ['test/fuzz/worker.js'],
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  plugins: [bundledTextForEsbuild],
  outfile: script,
});

const first = Number(values.first);
const end = first + Number(values.count);
// The worker keeps its seed in a file, which outlives a crash.
const progress = resolve(values.out, `${name}-${process.pid}.seed`);
let seed = first;
const deadline = Date.now() + 60_000 * Number(values.minutes);
const faults = new Map();
/** The seed and the fault that ended the last worker, which the next one reports with the input. */
let crashed;
const started = Date.now();

/** Faults that differ only in names and numbers count as one, but any two differences may have two causes. */
function note({ seed: at, input, fault }) {
  const key = fault
    .split('\n', fault.includes('\n    at ') ? 2 : 1)
    .join()
    .replace(/%\w+|\d+|'[^']*'/g, '');
  faults.set(key, (faults.get(key) ?? 0) + 1);
  if (faults.get(key) > 1 && name !== 'backends') return;
  const { fileName = '', source = input, ...options } = input?.source === undefined ? {} : input;
  const path = join(values.out, `${name}-${at}${fileName.replace(/^\w+/, '')}`);
  if (typeof source === 'string' || ArrayBuffer.isView(source)) writeFileSync(path, source);
  console.log(`seed ${at}: ${path} ${JSON.stringify(options)}\n${fault.split('\n', 4).join('\n')}`);
  if (name === 'backends') console.log(source.replace(/^#.*\n/gm, ''));
}

/**
 * A worker that hangs, runs out of memory or is crashed by the driver makes way for one that starts at the next seed.
 */
function runWorker() {
  const job = {
    name,
    folders: ['examples', ...folders],
    progress,
    first: seed,
    end,
    deadline,
    usesVulkan: values.vulkan,
    against: values.against,
    without: values.without.split(','),
    compileEvery: values['compile-every'],
    crashed,
  };
  const worker = fork(script, [JSON.stringify(job)], {
    execArgv: [`--max-old-space-size=${HEAP_MB}`, '--max-semi-space-size=64', '--no-wasm-async-compilation'],
    serialization: 'advanced',
  });
  let since;
  let hasHung = false;
  const catchUp = () => {
    const latest = readFileSync(progress).readUInt32LE();
    if (latest !== seed) [seed, since] = [latest, Date.now()];
  };
  const watch = setInterval(() => {
    if (!since) return;
    catchUp();
    hasHung ||= Date.now() - since > 1000 * HANG_SECONDS && worker.kill('SIGKILL');
  }, 250);
  worker.on('message', (message) => {
    if (message.fault) note(message);
    else since = Date.now();
  });
  return new Promise((resume) => worker.on('close', (status, signal) => resume(signal ?? status))).then((ending) => {
    clearInterval(watch);
    if (!since) process.exit(2);
    catchUp();
    const fault = hasHung ? `no end after ${HANG_SECONDS} s` : `ended with ${ending}`;
    crashed = ending === 0 ? undefined : { seed: seed++, fault };
  });
}

while (crashed || (Date.now() < deadline && seed < end)) await runWorker();
for (const path of [script, progress]) rmSync(path, { force: true });
const total = [...faults.values()].reduce((sum, count) => sum + count, 0);
const seconds = ((Date.now() - started) / 1000).toFixed(1);
console.log(`${name}: ${seed - first} inputs in ${seconds} s, ${total} faults of ${faults.size} kinds`);
process.exitCode = total > 0 ? 1 : 0;
