// The engine against lavapipe on ggml's own kernels, with one thread each and subgroups of 8, which lavapipe has.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beside, COMMAND, printTable, run, stop, variantArguments, wordsOf, workingBackends } from './harness.mjs';
import { relativeError } from './jobs.mjs';
import { findLavapipe, hasGlslc } from './peers.mjs';

const STEADY_MS = 2000;
const LAVAPIPE_REPEATS = 5;
const TOLERANCE = 0.01;
const PUSH_WORDS = 64;

/** `f16` gives small positive halves, which are also sound scales of quantised blocks. */
function contents([fill, bytes]) {
  const data = fill === 'f32' ? new Float32Array(bytes / 4) : new Uint16Array(bytes / 2);
  for (let i = 0, state = bytes; fill !== 'zero' && i < data.length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    data[i] = fill === 'f32' ? state / 2 ** 31 - 1 : 0x2000 + (state >>> 20);
  }
  return new Uint8Array(data.buffer);
}

/** Both sides run the module that ggml's users would have, which is glslc's. */
function moduleOf(row, folder, scratch, usesGlslc) {
  const path = join(scratch, 'ggml.spv');
  const args = ['-O', ...variantArguments(folder, row, path)];
  if (usesGlslc) run('glslc', ['-fshader-stage=compute', ...args]);
  else run(process.execPath, [COMMAND, 'compile', ...args]);
  return wordsOf(path);
}

export const ggmlRows = () =>
  readFileSync(beside('ggml-jobs.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A row's buffers by binding, and the options of its run. */
export function jobOf(library, row, spirv) {
  const push = new Uint32Array(PUSH_WORDS);
  push.set(row.push);
  const inputs = row.buffers.map(contents);
  const declared = library.reflect(spirv);
  const bindings = Object.fromEntries(declared.bindings.map(({ binding }) => [`0.${binding}`, inputs[binding]]));
  const spec = Object.fromEntries(
    declared.specConstants.flatMap(({ id }) => (id in row.spec ? [[id, row.spec[id]]] : [])),
  );
  return { inputs, options: { groups: row.groups, bindings, push, spec, subgroupSize: 8, threads: 1 } };
}

async function race(library, lavapipe, row, spirv, extras) {
  const { inputs, options: job } = jobOf(library, row, spirv);
  const { push } = job;
  const buffers = inputs.map((_, binding) => ({ binding, type: 'f32' }));
  const theirs = lavapipe({ spirv, groups: row.groups, push, spec: row.spec, buffers, inputs }, LAVAPIPE_REPEATS);

  const options = { ...job, ...extras };
  const start = performance.now();
  let [best, first] = [Infinity, undefined];
  for (let round = 0; round < 2 || performance.now() - start < first + STEADY_MS; round++) {
    best = Math.min(best, (await library.run(spirv, options)).dispatchMs);
    first ??= performance.now() - start;
  }
  const error = relativeError(new Float32Array(inputs[row.output].buffer), theirs.output(buffers[row.output]));
  if (!(error <= TOLERANCE)) stop(`${row.name} differs from lavapipe's result by ${error}`);
  return {
    'engine ms': best,
    'lavapipe ms': theirs.best_ms,
    'against lavapipe': theirs.best_ms / best,
    'first ms': first,
    'first result': (theirs.pipeline_ms + theirs.first_ms) / first,
  };
}

export async function raceGgml({ library, ggmlFolder, scratch, only, backend, isChecked }) {
  const checks = isChecked ? { check: true, robust: true } : {};
  if (!backend) {
    // Each gets a new process, or the second would find the shared passes warm.
    const flags = ['--ggml', ggmlFolder, ...(only ? ['--kernel', only] : []), ...(isChecked ? ['--checked'] : [])];
    for (const name of await workingBackends(library, checks)) {
      const { status } = spawnSync(process.execPath, [beside('main.mjs'), ...flags, '--backend', name], {
        stdio: 'inherit',
      });
      if (status !== 0) process.exit(status ?? 2);
    }
    return;
  }
  const lavapipe = findLavapipe(scratch) ?? stop("ggml's kernels are measured against lavapipe");
  const usesGlslc = hasGlslc();
  if (!usesGlslc) console.log("there is no glslc, so both sides run spvkit's modules");
  const rows = {};
  for (const row of ggmlRows()) {
    if (!row.name.includes(only ?? '')) continue;
    const spirv = moduleOf(row, ggmlFolder, scratch, usesGlslc);
    rows[row.name] = await race(library, lavapipe, row, spirv, { backend, ...checks });
  }
  printTable(`${backend}${isChecked ? ', checked' : ''}, ggml: times as fast`, rows);
}
