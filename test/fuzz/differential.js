import assert from 'node:assert/strict';
import { compile, formatDiagnostics, run } from '../../src/index.ts';
import { randomProgram } from './programs.js';

/** Holds a random program to its plain evaluation, with and without the optimiser. The languages take turns. */
export async function checkProgram(seed, { usesVulkan = false } = {}) {
  const program = randomProgram(seed);
  const language = seed % 2 ? 'wgsl' : 'glsl';
  for (const optimize of [false, true]) {
    const title = `program ${seed} in ${language}${optimize ? ', optimised' : ''}`;
    const { spirv, diagnostics } = compile(program[language], { language, optimize });
    assert.ok(spirv, `${title}: ${formatDiagnostics(diagnostics)}`);
    // The driver takes longer than all the rest, so it gets one of the two modules.
    for (const device of usesVulkan && Boolean(seed & 2) === optimize ? ['cpu', 'vulkan'] : ['cpu']) {
      const options = program.job();
      await run(spirv, { ...options, device });
      assert.deepEqual(options.bindings, program.expected, `${title} differs on ${device}`);
    }
  }
}
