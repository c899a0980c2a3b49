// Runs a random kernel on several sides, which are backends or other builds, and compares what they write.
import assert from 'node:assert/strict';
import {
  compile,
  createBuffer,
  createCoverage,
  createKernel,
  formatDiagnostics,
  reflect,
  run,
} from '../../src/index.ts';
import { BACKENDS } from '../../src/job/options.ts';

/** A multiple of the engine's unit of allocation, so that no slack after the canaries can hide a stray write. */
const CANARY_BYTES = 256;
const GAP_BYTES = 64;

/**
 * Puts the bindings in one buffer, with canary bytes around each, and a buffer of canary bytes on either side of every
 * allocation. A buffer that is reached by its address is an allocation of its own, since an address sees all of one.
 */
function placeBuffers(buffers, canary) {
  const allocations = [];
  const allocate = (bytes) => {
    allocations.push({ buffer: createBuffer(bytes), expected: bytes, inUse: [] });
    return allocations.at(-1);
  };
  const canaries = (length) => new Uint8Array(length).fill(canary);
  const room = ({ bytes }) => GAP_BYTES * (1 + Math.ceil(bytes.length / GAP_BYTES));
  allocate(canaries(CANARY_BYTES));
  const arena = allocate(canaries(buffers.reduce((sum, buffer) => sum + room(buffer), CANARY_BYTES)));
  let offset = GAP_BYTES;
  const views = buffers.map((buffer) => {
    const { isBound, bytes } = buffer;
    if (!isBound) allocate(canaries(CANARY_BYTES));
    const [allocation, start] = isBound ? [arena, offset] : [allocate(canaries(bytes.length)), 0];
    allocation.buffer.write(bytes, start);
    allocation.inUse.push([start, start + bytes.length]);
    offset += room(buffer);
    return allocation.buffer.view(start, bytes.length);
  });
  allocate(canaries(CANARY_BYTES));
  return { views, allocations };
}

function checkCanaries({ buffer, expected, inUse }, canary) {
  const found = buffer.read();
  for (const [start, end] of inUse) found.fill(canary, start, end);
  if (Buffer.compare(found, expected) !== 0) assert.fail('a canary was overwritten');
}

/** A module omits what it never uses, and a build may refuse to be given that. */
function optionsFor({ options, buffers }, declared, storages) {
  const [bindings, push, spec] = [{}, { ...options.push }, {}];
  for (const { binding } of declared.bindings) bindings[`0.${binding}`] = storages[binding];
  for (const [i, { name, isBound }] of buffers.entries()) if (!isBound) push[name] = storages[i];
  for (const { name } of declared.specConstants) spec[name] = options.spec[name];
  // Words save each side from reflecting the module to find the names.
  const packed = buffers.every(({ isBound }) => isBound) ? Uint32Array.from(Object.values(push)) : push;
  return { ...options, bindings, spec, push: declared.pushConstants.length > 0 ? packed : undefined, threads: 1 };
}

async function runOn(spirv, kernel, declared, canary, options) {
  const { views, allocations } = placeBuffers(kernel.buffers, canary);
  try {
    const result = await run(spirv, { ...optionsFor(kernel, declared, views), ...options });
    for (const allocation of allocations) checkCanaries(allocation, canary);
    return { ...result, buffers: views.map((view) => view.read()) };
  } finally {
    for (const { buffer } of allocations.reverse()) buffer.destroy();
  }
}

/** Sides have different canary bytes, so that a stray read shows as a difference between them. */
const sideWith = (name, canary, options) => ({
  name,
  async run(spirv, kernel, declared) {
    return (await runOn(spirv, kernel, declared, canary, options)).buffers;
  },
});

/** Checking must change no number, whichever rung of its ladder gives the verdict. */
export const checkedSide = sideWith('checked', 0x4d, { check: true });

/** A trace and coverage must change no number and no finding, and neither may change the other. */
export const inspectedSide = {
  name: 'inspected',
  needsLines: true,
  async run(spirv, kernel, declared) {
    const runWith = (options) => runOn(spirv, kernel, declared, 0x4e, options);
    const [alone, together] = [createCoverage(), createCoverage()];
    const trace = kernel.options.groups.map((count) => count - 1);
    const [checked, traced] = [await runWith({ check: true }), await runWith({ trace, backend: 'wasm' })];
    await runWith({ coverage: alone });
    const all = await runWith({ check: true, trace, coverage: together });
    const textsOf = ({ trace }) => trace.steps.map(({ line, values }) => `${line} ${values.map(({ text }) => text)}`);
    assert.deepEqual(all.findings, checked.findings, 'the findings differ');
    assert.deepEqual(textsOf(all), textsOf(traced), 'the traces differ');
    assert.equal(together.toLcov(), alone.toLcov(), 'the coverage differs');
    return all.buffers;
  },
};

/** Another build gets plain arrays, which every release takes. */
export const buildSide = (name, library) => ({
  name,
  async run(spirv, kernel, declared) {
    const arrays = kernel.buffers.map(({ bytes }) => bytes.slice());
    await library.run(spirv, optionsFor(kernel, declared, arrays));
    return arrays;
  },
});

/** A side for each backend that works here, and the reasons why the others do not. One alone is there twice. */
export async function backendSides() {
  const { spirv } = compile('#version 460\nvoid main() {}');
  const [working, refusals] = [[], []];
  for (const backend of BACKENDS) {
    await createKernel(spirv, { backend }).then(
      () => working.push(backend),
      (failure) => refusals.push(failure.message),
    );
  }
  const sides = (working.length > 1 ? working : [...working, ...working]).map((backend, i) =>
    sideWith(backend, 0x4b + i, { backend }),
  );
  return { sides, refusals };
}

const WORDS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };
const INFINITIES = { 2: 0x7c00n, 4: 0x7f80_0000n, 8: 0x7ff0_0000_0000_0000n };

/** The index and the two values of the first scalar whose bits differ, unless both are NaN. */
function firstDifference({ bytes, isFloat }, one, other) {
  if (Buffer.compare(one, other) === 0) return undefined;
  const [xs, ys] = [one, other].map(({ buffer }) => new WORDS[bytes](buffer));
  const isNan = (bits) => isFloat && BigInt.asUintN(8 * bytes - 1, BigInt(bits)) > INFINITIES[bytes];
  const index = xs.findIndex((x, i) => x !== ys[i] && !(isNan(x) && isNan(ys[i])));
  return index < 0 ? undefined : [index, xs[index], ys[index]];
}

/** What is wrong with the way that the sides run a module, if anything. */
async function faultIn(spirv, kernel, sides) {
  const [results, declared] = [[], reflect(spirv)];
  for (const side of sides) {
    try {
      results.push(await side.run(spirv, kernel, declared));
    } catch (failure) {
      if (failure.code === 'ERR_ASSERTION') return `${side.name}: ${failure.message}`;
      if (!kernel.mayBeRefused || failure.name !== 'SpvkitError') return `${side.name}: ${failure.stack}`;
      results.push(undefined);
    }
  }
  for (let i = 1; i < sides.length; i++) {
    const title = `${sides[0].name} and ${sides[i].name} differ`;
    if (!results[0] !== !results[i]) return `${title}: only one refuses the kernel`;
    for (const [which, { name, scalar }] of results[0] ? kernel.buffers.entries() : []) {
      const [index, x, y] = firstDifference(scalar, results[0][which], results[i][which]) ?? [];
      if (index !== undefined)
        return `${title} in ${scalar.name} ${index} of ${name}: 0x${x.toString(16)} and 0x${y.toString(16)}`;
    }
  }
}

const compileFor = (sides, source, { optimize }) =>
  compile(source, { optimize, debug: sides.some(({ needsLines }) => needsLines) });

/** Gives a fault's description, or nothing if the sides agree and no canary has changed. */
export function compareSides(kernel, sides) {
  const { spirv, diagnostics } = compileFor(sides, kernel.source, kernel);
  return spirv ? faultIn(spirv, kernel, sides) : formatDiagnostics(diagnostics);
}

/** Drops each line that the fault does not need. `fault` is what `compareSides` found. */
export async function reduce(kernel, sides, fault) {
  let [lines, latest] = [kernel.source.split('\n'), fault];
  for (let i = lines.length - 1; i > 0; i--) {
    // Other sizes would make the invocations race.
    if (lines[i].includes('local_size')) continue;
    const shorter = lines.toSpliced(i, 1);
    const { spirv } = compileFor(sides, shorter.join('\n'), kernel);
    const found = spirv && (await faultIn(spirv, kernel, sides));
    if (found && found.slice(0, 20) === fault.slice(0, 20)) [lines, latest] = [shorter, found];
  }
  return { source: lines.join('\n'), fault: latest };
}
