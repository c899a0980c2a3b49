// Races spvkit against glslc on a manifest of shader variants. docs/performance.md gives the method.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const USAGE = 'usage: npm run bench -- SHADER_FOLDER MANIFEST [--every N]';
const COMMAND = fileURLToPath(new URL('../dist/spvkit.cjs', import.meta.url));
const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));
const RUNS_OF_ONE_FILE = 3;

// With this set, Node reads the certificates at every start.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

function stop(message) {
  console.error(message);
  process.exit(2);
}

function run(program, args) {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { env, encoding: 'utf8' });
  if (status !== 0) stop(`${program} failed: ${error?.message ?? stderr}`);
  return { ms: performance.now() - start, stderr };
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** One `compile` call for each variant, from cold, with reading the files counted. */
function timeLibrary(compile, folder, variants) {
  const texts = new Map();
  const read = (path) => texts.get(path) ?? texts.set(path, readFileSync(path, 'utf8')).get(path);
  const include = (name, includer) => {
    const fileName = join(dirname(includer), name);
    return { fileName, source: read(fileName) };
  };
  const start = performance.now();
  for (const { name, file, targetEnv, defines } of variants) {
    const fileName = join(folder, file);
    if (!compile(read(fileName), { fileName, targetEnv, defines, include }).spirv) stop(`${name} did not compile`);
  }
  return (performance.now() - start) / variants.length;
}

/** The two commands take turns, so that a change in the machine's load falls on both. */
function timeCommands(folder, { file, targetEnv = 'vulkan1.3', defines = {} }, output) {
  const macros = Object.entries(defines).map(([name, value]) => `-D${name}=${value}`);
  const args = [join(folder, file), `--target-env=${targetEnv}`, ...macros, '-o', output];
  const pairs = Array.from({ length: RUNS_OF_ONE_FILE }, () => [
    run('glslc', ['-fshader-stage=compute', ...args]).ms,
    run(process.execPath, [COMMAND, 'compile', ...args]).ms,
  ]);
  return { glslc: median(pairs.map(([ms]) => ms)), spvkit: median(pairs.map(([, ms]) => ms)) };
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '40' } },
});
const [folder, manifest] = positionals;
if (!folder || !manifest || !existsSync(folder) || !existsSync(manifest) || !(Number(values.every) >= 1)) stop(USAGE);
if (!existsSync(COMMAND)) stop('run `npm run build` first');

const variants = readFileSync(manifest, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const scratch = mkdtempSync(join(tmpdir(), 'spvkit-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

const library = timeLibrary((await import('../dist/index.js')).compile, folder, variants);
const sample = variants.filter((_, i) => i % Number(values.every) === 0);
const times = sample.map((variant) => timeCommands(folder, variant, join(scratch, 'one.spv')));
const glslc = mean(times.map((time) => time.glslc));
const oneFile = mean(times.map((time) => time.spvkit));
const worst = Math.min(...times.map((time) => time.glslc / time.spvkit));
const batch = run(process.execPath, [
  '--require',
  PEAK_MEMORY,
  COMMAND,
  'compile',
  '--manifest',
  manifest,
  '--root',
  folder,
  '-o',
  scratch,
]);

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`);
console.log(`glslc, one process:  ${glslc.toFixed(1)} ms a variant (${sample.length} of ${variants.length} variants)`);
console.log(`compile(), 1 thread: ${library.toFixed(2)} ms a variant, ${(glslc / library).toFixed(1)} times as fast`);
console.log(
  `spvkit, one process: ${oneFile.toFixed(1)} ms a variant, ${(glslc / oneFile).toFixed(2)} times as fast (${worst.toFixed(2)} at worst)`,
);
console.log(
  `spvkit, whole batch: ${(batch.ms / 1000).toFixed(1)} s, ${(Number(batch.stderr) / 1e6).toFixed(0)} MB at the peak`,
);
