import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
export const COMMAND = beside('../dist/spvkit.cjs');

// With this set, Node reads the certificates at every start.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

export function stop(message) {
  console.error(message);
  process.exit(2);
}

export function run(program, args, cwd) {
  const start = performance.now();
  const { status, stderr, error } = spawnSync(program, args, { env, cwd, encoding: 'utf8' });
  if (status !== 0) stop(`${program} failed: ${error?.message ?? stderr}`);
  return { ms: performance.now() - start, stderr };
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Prints rows of figures by their names, without those that were not measured, and each column's geometric mean. */
export function printTable(title, rows, { hasMeans = true } = {}) {
  const all = Object.values(rows);
  if (all.length === 0) return;
  const columns = Object.keys(all[0]).filter((key) => all.every((row) => Number.isFinite(row[key])));
  const means = Object.fromEntries(columns.map((key) => [key, geometricMean(all.map((row) => row[key]))]));
  const rounded = (row) => Object.fromEntries(columns.map((key) => [key, Number(row[key].toFixed(2))]));
  const shown = Object.entries(hasMeans ? { ...rows, 'geometric mean': means } : rows);
  console.log(title);
  console.table(Object.fromEntries(shown.map(([name, row]) => [name, rounded(row)])));
}

/** The backends that can run a kernel with these options here. */
export async function workingBackends({ compile, createKernel }, options) {
  const { spirv } = compile('#version 460\nvoid main() {}');
  const working = [];
  for (const backend of ['native', 'wasm']) {
    await createKernel(spirv, { ...options, backend }).then(
      () => working.push(backend),
      ({ message }) => console.log(`skipped ${backend}: ${message}`),
    );
  }
  return working;
}

export const wordsOf = (path) => new Uint32Array(new Uint8Array(readFileSync(path)).buffer);

// Untimed calls let a small sample stand for a whole build, where V8's warm-up is a small part.
const WARM_UP_CALLS = 300;
// A shared machine changes speed from second to second, so the two sides take turns.
const TURN = 25;

/** Times a call of the library against a native command on each item, and says how they compare. */
export function race(name, items, ours, native) {
  for (let i = 0; i < WARM_UP_CALLS; i++) ours(items[i % items.length]);
  let [own, peer] = [0, 0];
  for (let first = 0; first < items.length; first += TURN) {
    const turn = items.slice(first, first + TURN);
    const start = performance.now();
    for (const item of turn) ours(item);
    own += (performance.now() - start) / items.length;
    for (const item of turn) peer += native(item).ms / items.length;
  }
  console.log(
    `${`${name}():`.padEnd(20)} ${own.toFixed(2)} ms a module against ${peer.toFixed(1)} ms, ${(peer / own).toFixed(1)} times as fast (${items.length} modules)`,
  );
}

const MOST_SINGLE_FILES = 50;
const RUNS = 3;

/**
 * Times the command against a native one as whole processes: on one file, and then on all of them at once, which takes
 * the native tool a process for each. `argumentsFor` gives spvkit's for a list of paths, and `native` runs on one path.
 */
export function raceProcesses(name, paths, argumentsFor, native) {
  const ours = (some) => run(process.execPath, [COMMAND, name, ...argumentsFor(some)]).ms;
  const inTurns = (some) => {
    const pairs = Array.from({ length: RUNS }, () => [
      ours(some) / some.length,
      mean(some.map((path) => native(path).ms)),
    ]);
    return [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  };
  const report = (what, [own, peer]) =>
    console.log(
      `${`spvkit ${name}:`.padEnd(20)} ${own.toFixed(1)} ms a module against ${peer.toFixed(1)} ms, ${(peer / own).toFixed(2)} times as fast (${what})`,
    );
  const step = Math.ceil(paths.length / MOST_SINGLE_FILES);
  const singles = paths.filter((_, i) => i % step === 0).map((path) => inTurns([path]));
  report(
    'one file a process',
    [0, 1].map((side) => mean(singles.map((pair) => pair[side]))),
  );
  report(`${paths.length} files in one process`, inTurns(paths));
}

/** The arguments that glslc and spvkit both take for a variant of the manifest. */
export function variantArguments(folder, { file, targetEnv = 'vulkan1.3', defines = {} }, output) {
  const macros = Object.entries(defines).map(([name, value]) => `-D${name}=${value}`);
  return [`${folder}/${file}`, `--target-env=${targetEnv}`, ...macros, '-o', output];
}
