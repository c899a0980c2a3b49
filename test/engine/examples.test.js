import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeFloat, encodeFloat } from '../../src/base/numeric/float.ts';
import { E5M2 } from '../../src/base/numeric/formats.ts';
import { compile, run } from '../../src/index.ts';
import { grid, list, noise, pack, product, stored, total, unpack, zeros } from '../support/ml.js';

const example = (fileName) =>
  compile(readFileSync(new URL(`../../examples/${fileName}`, import.meta.url), 'utf8'), { fileName }).spirv;
const inOrder = (...resources) => Object.fromEntries(resources.map((resource, i) => [`0.${i}`, resource]));
const worstError = (found, wanted) => Math.max(...wanted.map((x, i) => Math.abs(x - found[i])));

test.each([8, 32, 128])('float8-matmul, with subgroups of %i', async (subgroupSize) => {
  const [m, n, k, scale] = [32, 48, 64, 1024];
  const [a, b] = [noise(m * k, 1), noise(k * n, 2)];
  const c = new Uint8Array(m * n);
  await run(example('float8-matmul.comp'), {
    groups: [n / 16, m / 16, 1],
    bindings: inOrder(pack('floate4m3_t', a), pack('floate4m3_t', b), c),
    push: { n, k, scale },
    spec: { 0: subgroupSize },
    subgroupSize,
  });
  const wanted = product(a, b, m, n, k).map((x) => decodeFloat(E5M2, encodeFloat(E5M2, x * scale, true)));
  expect(wanted).toContain(57344);
  expect(unpack('floate5m2_t', c)).toEqual(wanted);
});

test.each([4, 16, 100])('leaky-relu, on rows of %i', async (length) => {
  const given = noise(70 * length, 3, -50, 50);
  const values = Float32Array.from(given);
  await run(example('leaky-relu.comp'), { groups: [2, 1, 1], bindings: { values }, spec: { 0: length, 1: 0.25 } });
  expect([...values]).toEqual(given.map((x) => (x < 0 ? x / 4 : x)));
});

test('max-pool, with odd edges', async () => {
  const shape = [3, 19, 21];
  const given = noise(3 * 19 * 21, 4, -99, 20);
  const [other, pooled] = [new Float32Array(4), new Float32Array(3 * 10 * 11)];
  await run(example('max-pool.comp'), {
    groups: [2, 2, 3],
    bindings: { source: { data: Float32Array.from(given), shape } },
    resourceHeap: [other, null, pooled],
    push: { slot: 2 },
  });
  const at = (channel, y, x) => (y < 19 && x < 21 ? given[(channel * 19 + y) * 21 + x] : -Infinity);
  const plane = (channel) =>
    grid(10, 11, (y, x) => Math.max(...grid(2, 2, (down, across) => at(channel, 2 * y + down, 2 * x + across))));
  expect([...pooled]).toEqual(list(3, plane).flat());
  expect([...other]).toEqual(zeros(4));
});

test('mlp', async () => {
  const sampleCount = 70;
  const parts = [32 * 16, 8 * 32, 32, 8].map((length, i) => noise(length, i).map((x) => x / 16));
  const samples = noise(sampleCount * 16, 9).map((x) => x / 2);
  const scores = new Uint16Array((sampleCount + 1) * 8);
  await run(example('mlp.comp'), {
    groups: [2, 1, 1],
    bindings: inOrder(pack('float16_t', parts.flat()), pack('float16_t', samples), scores),
    push: { sampleCount },
  });
  const layer = (input, weights, biases) =>
    stored(
      'float16_t',
      product(weights, input, biases.length, 1, input.length).map((x, i) => x + biases[i]),
    );
  const score = (i) => {
    const hidden = layer(samples.slice(16 * i, 16 * i + 16), parts[0], parts[2]).map((x) => Math.max(x, 0));
    return layer(hidden, parts[1], parts[3]).map(Math.tanh);
  };
  expect(worstError(unpack('float16_t', scores), [...list(sampleCount, score).flat(), ...zeros(8)])).toBeLessThan(
    2 ** -11,
  );
});

test.each([4, 32, 128])('softmax, with subgroups of %i', async (subgroupSize) => {
  const [rows, columns] = [3, 301];
  const given = noise(rows * columns, 5, 700, 800).map((x) => x / 8);
  const values = Float32Array.from(given);
  await run(example('softmax.comp'), { groups: [rows, 1, 1], bindings: { values }, push: { columns }, subgroupSize });
  const sums = list(rows, (row) => total(columns, (i) => Math.exp(given[row * columns + i])));
  const wanted = grid(rows, columns, (row, i) => Math.exp(given[row * columns + i]) / sums[row]);
  expect(worstError(values, wanted)).toBeLessThan(1e-7);
});

test('subgroup-matmul', async () => {
  const [m, n, k] = [48, 32, 80];
  const [a, b] = [noise(m * k, 6), noise(k * n, 7)];
  const c = new Float32Array(m * n);
  await run(example('subgroup-matmul.wgsl'), {
    groups: [n / 16, m / 16, 1],
    bindings: inOrder(pack('float16_t', a), pack('float16_t', b), c, Uint32Array.of(m, n, k)),
  });
  expect([...c]).toEqual(product(a, b, m, n, k));
});

test('histogram', async () => {
  const bytes = Uint8Array.from(noise(4 * 5000, 8, 0, 255));
  const totals = new Uint32Array(256);
  await run(example('histogram.wgsl'), { groups: [20, 1, 1], bindings: inOrder(bytes, totals) });
  expect([...totals]).toEqual(list(256, (bin) => bytes.filter((byte) => byte === bin).length));
});
