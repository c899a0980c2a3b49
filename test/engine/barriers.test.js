import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { onEachTarget } from '../support/backends.js';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

onEachTarget((backend) => {
  test("a subgroup's condition outlives a barrier, and chooses among its lanes' values", async () => {
    const body = `uint i = gl_LocalInvocationIndex;
      bool isChosen = o[64u + gl_SubgroupID] != 0u;
      barrier();
      o[i] = mix(i, o[i], isChosen);`;
    const globals = 'layout(local_size_x = 64) in;';
    const spirv = moduleOf(shader(body, { globals, extensions: 'KHR_shader_subgroup_basic' }));
    const o = Uint32Array.of(...Array(64).fill(100), 1, 0);
    await run(spirv, { groups: [1, 1, 1], bindings: { o }, subgroupSize: 32, backend });
    expect([...o.subarray(0, 64)]).toEqual(Array.from({ length: 64 }, (_, i) => (i < 32 ? 100 : i)));
  });

  test.each([0, 4])('a ballot on a uniform %f outlasts the idle lanes that end its subgroup', async (given) => {
    const source = `#version 460
      #extension GL_KHR_shader_subgroup_ballot : require
      layout(local_size_x = 48) in;
      layout(binding = 0) readonly buffer Given { double numbers[]; };
      layout(binding = 1) buffer Votes { uint votes[]; };
      void main() { votes[gl_LocalInvocationIndex] += subgroupBallot(sqrt(numbers[1]) > 1.0).y; }`;
    const bindings = { numbers: Float64Array.of(9, given), votes: new Uint32Array(48) };
    await run(moduleOf(source), { groups: [1, 1, 1], bindings, subgroupSize: 64, backend });
    expect([...bindings.votes]).toEqual(Array(48).fill(given > 1 ? 0xffff : 0));
  });
});
