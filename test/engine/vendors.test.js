// Clocks, and the functions of single vendors.
import { expect, test } from 'vitest';
import { compute, list, stored, zeros } from '../support/ml.js';

const perInvocation = async (extensions, type, expression, size = 8) =>
  (await compute(`r[ME] = ${type}(${expression});`, { r: [type, zeros(size)] }, { extensions, size })).r;

test('a clock rises at each reading, alike on every run', async () => {
  const { r } = await compute(
    `const uint64_t start = clockARB();
    for (uint i = 0; i < ME; i++) clockRealtime2x32EXT();
    r[gl_GlobalInvocationID.x] = uint(timeAMD() - start) + 100 * uint(start);`,
    { r: ['uint', zeros(8)] },
    { extensions: 'ARB_shader_clock EXT_shader_realtime_clock AMD_gcn_shader', size: 4, groups: [2, 1, 1] },
  );
  expect(r).toEqual([101, 102, 103, 104, 101, 102, 103, 104]);
});

// biome-ignore format: a table
test.each([
  ['AMD_shader_trinary_minmax', 'mid3(int(ME) - 4, -2, 1)', [-2, -2, -2, -1, 0, 1, 1, 1]],
  ['AMD_shader_trinary_minmax', 'min3(ME - 4, 9u, 7u)', [7, 7, 7, 7, 0, 1, 2, 3]],
  ['AMD_shader_trinary_minmax', 'max3(float(ME), 2.0, 3.0)', [3, 3, 3, 3, 4, 5, 6, 7]],
  ['AMD_shader_ballot', 'swizzleInvocationsAMD(ME, uvec4(3, 3, 0, 1))', [3, 3, 0, 1, 7, 7, 4, 5]],
  ['AMD_shader_ballot', 'swizzleInvocationsMaskedAMD(ME, uvec3(6, 0, 5))', [5, 5, 7, 7, 1, 1, 3, 3]],
  ['AMD_shader_ballot', 'writeInvocationAMD(ME, 99u, 2u)', [0, 1, 99, 3, 4, 5, 6, 7]],
  ['AMD_shader_ballot', 'mbcntAMD(0x55ul)', [0, 1, 1, 2, 2, 3, 3, 4]],
  ['AMD_shader_ballot', 'addInvocationsInclusiveScanAMD(ME)', [0, 1, 3, 6, 10, 15, 21, 28]],
  ['ARB_shader_ballot', 'ballotARB(ME % 2 == 0) & gl_SubGroupLeMaskARB', [1, 1, 5, 5, 21, 21, 85, 85]],
])('%s: %s', async (extension, expression, expected) => {
  expect(await perInvocation(extension, 'int', expression)).toEqual(expected);
});

test('a direction picks a face of the cube, and a place on it', async () => {
  const direction = 'mat3(4, 1, 2, 1, 4, 2, 1, 2, 4)[ME / 2] * (ME % 2 == 0 ? 1 : -1)';
  const found = (expression) => perInvocation('AMD_gcn_shader', 'float', expression, 6);
  expect(await found(`cubeFaceIndexAMD(${direction})`)).toEqual([0, 1, 2, 3, 4, 5]);
  expect(await found(`cubeFaceCoordAMD(${direction}).x * 8`)).toEqual([2, 2, 5, 3, 5, 5]);
  expect(await found(`cubeFaceCoordAMD(${direction}).y * 8`)).toEqual([3, 5, 6, 6, 2, 6]);
});

test.each(['int16_t', 'uint16_t', 'int', 'uint', 'int64_t', 'uint64_t'])(
  "Intel's functions are exact on %s",
  async (type) => {
    const width = BigInt(/\d+/.exec(type)?.[0] ?? 32);
    const least = type.startsWith('u') ? 0n : -(2n ** (width - 1n));
    const most = least + 2n ** width - 1n;
    const edges = [least, least + 1n, least / 2n - 1n < least ? 5n : -1n, 0n, 1n, most / 2n + 1n, most - 1n, most];
    const [xs, ys] = [list(64, (i) => edges[i >> 3]), list(64, (i) => edges[i & 7])];
    const limited = (value) => (value < least ? least : value > most ? most : value);
    const functions = {
      addSaturate: (x, y) => limited(x + y),
      subtractSaturate: (x, y) => limited(x - y),
      average: (x, y) => (x + y) >> 1n,
      averageRounded: (x, y) => (x + y + 1n) >> 1n,
      absoluteDifference: (x, y) => (x < y ? y - x : x - y),
    };
    const { r } = await compute(
      Object.keys(functions)
        .map((name, i) => `r[${64 * i} + ME] = ${type}(${name}(x[ME], y[ME]));`)
        .join('\n'),
      { x: [type, xs], y: [type, ys], r: [type, zeros(64 * 5)] },
      { extensions: 'INTEL_shader_integer_functions2', size: 64 },
    );
    expect(r).toEqual(
      stored(
        type,
        Object.values(functions).flatMap((exact) => xs.map((x, i) => exact(x, ys[i]))),
      ),
    );
  },
);

test.each([
  ['countLeadingZeros(ME)', [32, 31, 30, 30, 29, 29, 29, 29]],
  ['countTrailingZeros(ME)', [32, 0, 1, 0, 2, 0, 1, 0]],
  ['multiply32x16(int(ME), 0x3fffe)', [0, -2, -4, -6, -8, -10, -12, -14]],
  ['multiply32x16(ME, 0x30002u)', [0, 2, 4, 6, 8, 10, 12, 14]],
])('%s', async (expression, expected) => {
  expect(await perInvocation('INTEL_shader_integer_functions2', 'int', expression)).toEqual(expected);
});
