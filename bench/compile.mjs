// Compiling, against glslc.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beside, COMMAND, mean, median, run, stop, variantArguments } from './harness.mjs';

const PEAK_MEMORY = beside('peak-memory.cjs');
const RUNS_OF_ONE_FILE = 3;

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
function timeCommands(folder, variant, output) {
  const args = variantArguments(folder, variant, output);
  const pairs = Array.from({ length: RUNS_OF_ONE_FILE }, () => [
    run('glslc', ['-fshader-stage=compute', ...args]).ms,
    run(process.execPath, [COMMAND, 'compile', ...args]).ms,
  ]);
  return { glslc: median(pairs.map(([ms]) => ms)), spvkit: median(pairs.map(([, ms]) => ms)) };
}

export function raceCompilers({ library: { compile }, folder, manifest, variants, sample, scratch }) {
  const library = timeLibrary(compile, folder, variants);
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

  console.log(
    `glslc, one process:  ${glslc.toFixed(1)} ms a variant (${sample.length} of ${variants.length} variants)`,
  );
  console.log(`compile(), 1 thread: ${library.toFixed(2)} ms a variant, ${(glslc / library).toFixed(1)} times as fast`);
  console.log(
    `spvkit, one process: ${oneFile.toFixed(1)} ms a variant, ${(glslc / oneFile).toFixed(2)} times as fast (${worst.toFixed(2)} at worst)`,
  );
  console.log(
    `spvkit, whole batch: ${(batch.ms / 1000).toFixed(1)} s, ${(Number(batch.stderr) / 1e6).toFixed(0)} MB at the peak`,
  );
}
