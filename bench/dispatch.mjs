// How many tiny dispatches a second: `kernel.dispatch` on the engine's buffers, against `run` on arrays.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { median, printTable, stop, workingBackends } from './harness.mjs';

const SOURCE = `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform Push { uint factor; };
void main() { y[gl_GlobalInvocationID.x] += factor * x[gl_GlobalInvocationID.x]; }`;

const LENGTH = 256;
const ROUNDS = 9;
const ROUND_MS = 300;

const arrays = () => ({ x: new Uint32Array(LENGTH).fill(1), y: new Uint32Array(LENGTH) });
const optionsFor = (bindings) => ({ groups: [LENGTH / 64, 1, 1], bindings, push: { factor: 1 } });

/** A side has `call`, and `count`, which tells from the buffers how many calls have had their effect. */
function runOnArrays({ run }, spirv, extras) {
  const options = { ...optionsFor(arrays()), ...extras };
  return { call: () => run(spirv, options), count: () => options.bindings.y.at(-1) };
}

async function dispatchOnBuffers({ createBuffer, createKernel }, spirv, backend) {
  const kernel = await createKernel(spirv, { backend });
  const [x, y] = Object.values(arrays()).map((data) => createBuffer(data));
  const options = optionsFor({ x, y });
  return { call: () => kernel.dispatch(options), count: () => y.read(new Uint32Array(LENGTH)).at(-1) };
}

async function callsASecond({ call, count }) {
  const [before, start] = [count(), performance.now()];
  let calls = 0;
  for (; performance.now() - start < ROUND_MS; calls++) await call();
  const rate = (1000 * calls) / (performance.now() - start);
  if (count() - before !== calls) stop(`${calls} dispatches added ${count() - before}`);
  return rate;
}

export async function raceDispatches({ library, backend, against }) {
  const { spirv } = library.compile(SOURCE);
  const older = against && runOnArrays(await import(pathToFileURL(join(against, 'dist/index.js'))), spirv);
  const rows = {};
  for (const name of backend ? [backend] : await workingBackends(library)) {
    const sides = [await dispatchOnBuffers(library, spirv, name), runOnArrays(library, spirv, { backend: name })];
    if (older) sides.push(older);
    const rates = sides.map(() => []);
    for (let round = 0; round < ROUNDS; round++)
      for (const [i, side] of sides.entries()) rates[i].push(await callsASecond(side));
    const [dispatch, run, olderRun] = rates.map(median);
    rows[name] = {
      'dispatch a second': Math.round(dispatch),
      'run a second': Math.round(run),
      "other build's run": Math.round(olderRun),
      'against run': dispatch / run,
      "against the other's": dispatch / olderRun,
    };
  }
  printTable('small dispatches', rows, { hasMeans: false });
}
