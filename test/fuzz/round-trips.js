// Random GLSL kernels go to WGSL and back, and must then compute what they did before.
import assert from 'node:assert/strict';
import { compile, formatDiagnostics, run, toWgsl } from '../../src/index.ts';
import { Inspector } from '../support/inspector.js';
import { run as interpret } from '../support/interpreter.js';
import { programFrom } from '../support/programs.js';
import { randomBlocks } from './blocks.js';
import { randomProgram } from './programs.js';

function compiled(source, options) {
  const { spirv, diagnostics } = compile(source, options);
  assert.ok(spirv, `${formatDiagnostics(diagnostics)}\n${source}`);
  return spirv;
}

async function bindingsAfter(spirv, job) {
  const options = job();
  await run(spirv, options);
  return options.bindings;
}

/** Each has its source, a way to run a module, and perhaps the result that it must give. */
const KINDS = {
  jumps: (seed) => ({
    source: programFrom(seed),
    resultOf: (spirv) => interpret(new Inspector(spirv), [seed % 7, 3, 0, 9]),
  }),
  workgroups(seed) {
    const { glsl, job, expected } = randomProgram(seed);
    return { source: glsl, resultOf: (spirv) => bindingsAfter(spirv, job), expected };
  },
  layouts(seed) {
    const { source, job } = randomBlocks(seed);
    return { source, resultOf: (spirv) => bindingsAfter(spirv, job) };
  },
};

/** The first kind needs no engine, and so is the cheapest by far. */
export const roundTripOf = (seed) => KINDS[['workgroups', 'layouts'][seed % 10] ?? 'jumps'](seed);

export async function checkRoundTrip({ source, resultOf, expected }) {
  const plain = compiled(source, { stage: 'compute' });
  const wanted = expected ?? (await resultOf(plain));
  for (const optimize of [false, true]) {
    // The other fuzzers validate these modules.
    const { wgsl, diagnostics } = toWgsl(optimize ? compiled(source, { stage: 'compute', optimize }) : plain, {
      validate: () => [],
    });
    assert.ok(wgsl, formatDiagnostics(diagnostics));
    assert.deepEqual(
      await resultOf(compiled(wgsl, { language: 'wgsl' })),
      wanted,
      `it differs${optimize ? ' when optimised' : ''}`,
    );
  }
}

export const roundTripTarget = {
  make: (_, seed) => roundTripOf(seed),
  describe: ({ source }) => ({ fileName: 'kernel.comp', source }),
  check: checkRoundTrip,
};
