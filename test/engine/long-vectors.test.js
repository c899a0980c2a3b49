import { expect, test } from 'vitest';
import { compute, list, noise, total, zeros } from '../support/ml.js';

const extensions = 'EXT_long_vector KHR_shader_subgroup_arithmetic KHR_shader_subgroup_shuffle';

test.each([
  ['1', 1],
  ['7', 7],
  ['100', 100],
  ['N', 9],
  ['N', 70],
])('a vector of %s computes with %i components', async (spelling, length) => {
  const given = noise(4 * length, length);
  const found = await compute(
    `#define V(T) vector<T, ${spelling}>
    V(float) v;
    for (int i = 0; i < v.length(); i++) v[i] = given[ME * v.length() + i];
    V(int) w = V(int)(max(v * 2 + 1, 0.0)) << 1;
    w = mix(w, -w, greaterThan(v, V(float)(2)));
    w += subgroupAdd(V(int)(v));
    V(int) exponents;
    w += V(int)(ldexp(frexp(v, exponents), exponents));
    for (int i = 0; i < w.length(); i++) r[ME * w.length() + i] = w[i];
    sums[ME] = dot(v, subgroupShuffleXor(v, 1)) + float(v == v) + float(any(isnan(v))) + length(V(float)(0));`,
    { given: ['float', given], r: ['int', zeros(4 * length)], sums: ['float', zeros(4)] },
    { extensions, size: 4, globals: 'layout(constant_id = 0) const int N = 2;', spec: { 0: length } },
  );
  const at = (lane, i) => given[lane * length + i];
  expect(found.r).toEqual(
    given.map((x, i) => Math.max(2 * x + 1, 0) * (x > 2 ? -2 : 2) + total(4, (lane) => at(lane, i % length)) + x),
  );
  expect(found.sums).toEqual(list(4, (lane) => total(length, (i) => at(lane, i) * at(lane ^ 1, i)) + 1));
});

test('long vectors lie in buffers and shared memory', async () => {
  const words = Uint32Array.from(list(16, (i) => i));
  await compute(
    'passed[ME] = rows[ME]; controlBarrierArrive(); const uint other = ME ^ 1; controlBarrierWait(); rows[ME] = passed[other] * 10;',
    {},
    {
      extensions: `${extensions} EXT_split_barrier`,
      size: 2,
      globals: 'layout(binding = 1) buffer Rows { vector<uint, 5> rows[]; }; shared vector<uint, 5> passed[2];',
      bindings: { 0.1: words },
    },
  );
  expect([...words]).toEqual([80, 90, 100, 110, 120, 5, 6, 7, 0, 10, 20, 30, 40, 13, 14, 15]);
});
