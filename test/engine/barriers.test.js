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
});
