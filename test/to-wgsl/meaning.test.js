// Kernels that go to WGSL and back must write what they did before.
import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { moduleOf, translated } from '../support/to-wgsl.js';

const COUNT = 16;
const kernel = (globals, body) => `#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable
#extension GL_EXT_shader_subgroup_extended_types_float16 : enable
layout(local_size_x = ${COUNT}) in;
layout(binding = 0) buffer Values { int values[]; };
${globals}
void main() {
  uint i = gl_LocalInvocationIndex;
  int x = values[i], r = 0;
  ${body}
  values[i] = r;
}`;

const INPUTS = Array.from({ length: COUNT }, (_, i) => ((i * 7 + 3) % COUNT) - 6);
/** The inputs of the invocations in the same subgroup as `i` that pass a test. */
const among = (i, isCounted) => INPUTS.filter((_, j) => j >> 3 === i >> 3 && isCounted(j));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

// biome-ignore format: a table
test.each([
  ['signs', '', 'r = (x >> 1) + int(uint(x) >> 28) + int(uint(x) / 2u > 9u) + x / 4;', (x) => (x >> 1) + (x >>> 28) + Number(x < 0) + Math.trunc(x / 4)],
  ['constants that WGSL would reject', '', 'int zero = 0; r = x > 99 ? x / zero + (1 << (zero + 40)) : x;', (x) => x],
  ['arguments that overlap', 'void add(inout int a, inout int b) { a += 1; b += a; }', 'ivec2 v = ivec2(x, 1); add(v.x, v.y); r = v.y;', (x) => x + 2],
  ['an effect in a condition', 'int calls; bool note() { return ++calls > 0; }', 'calls = 0; if (x > 0 && note() || x < -3 && note()) r = 10; r += calls;', (x) => (x > 0 || x < -3 ? 11 : 0)],
  ['an atomic that is also read plainly', 'shared int total;', 'if (i == 0u) total = 0; barrier(); atomicAdd(total, x); barrier(); r = total;', () => sum(INPUTS)],
  ['a barrier that depends on shared memory', 'shared int turns;', 'if (i == 0u) turns = 3; barrier(); for (int n = turns; r < n; r++) barrier(); if (x > 0) r += turns;', (x) => (x > 0 ? 6 : 3)],
  ['f16', '', 'r = int(float16_t(x) * 0.5hf + 2048.0hf);', (x) => (x < 0 ? 2048 + [0, 0, -1, -2, -2, -2, -3][-x] : 2048 + [0, 0, 0, 2, 2, 2, 4, 4, 4, 4][x])],
  ['a ballot', '', 'r = int(subgroupBallotExclusiveBitCount(subgroupBallot(x > 0)));', (_, i) => among(i, (j) => j < i && INPUTS[j] > 0).length],
  ['a scan by minimum', '', 'r = subgroupInclusiveMin(x);', (_, i) => Math.min(...among(i, (j) => j <= i))],
  ['an exclusive scan', '', 'r = subgroupExclusiveAnd(x);', (_, i) => among(i, (j) => j < i).reduce((a, b) => a & b, -1)],
  ['a scan of floats', '', 'r = int(max(subgroupExclusiveMax(f16vec2(x)).y, -99.0hf));', (_, i) => Math.max(-99, ...among(i, (j) => j < i))],
  ['a scan of booleans', '', 'r = int(subgroupInclusiveXor(x > 0));', (_, i) => among(i, (j) => j <= i && INPUTS[j] > 0).length & 1],
  ['clusters in a branch', '', 'if (i % 3u > 0u) r = subgroupClusteredAdd(x, 4u);', (_, i) => (i % 3 ? sum(among(i, (j) => j >> 2 === i >> 2 && j % 3)) : 0)],
])('%s', async (_, globals, body, expected) => {
  for (const options of [{ targetEnv: 'vulkan1.1' }, { optimize: true }]) {
    const { spirv } = await translated(moduleOf(kernel(globals, body), options));
    const values = Int32Array.from(INPUTS);
    await run(spirv, { groups: [1, 1, 1], bindings: { '0.0': values }, subgroupSize: 8 });
    expect(values).toEqual(Int32Array.from(INPUTS, expected));
  }
});
