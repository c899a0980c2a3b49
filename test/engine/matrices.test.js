// Cooperative matrices: loads, stores, products, and their life as values.
import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { bytesOf, compute, grid, list, noise, product, stored, zeros } from '../support/ml.js';
import { assembled, listing, withBuffer } from '../support/modules.js';

/** Each subgroup, or the workgroup, multiplies its own matrices. */
async function checkProduct({
  shape: [m, n, k],
  types = ['float16_t', 'float16_t', 'float'],
  scope = 'Subgroup',
  size = 32,
  subgroupSize = 32,
}) {
  const teams = scope === 'Subgroup' ? Math.ceil(size / subgroupSize) : 1;
  const [a, b, c] = [m * k, k * n, m * n].map((length, i) =>
    types[i].includes('int')
      ? stored(types[i], noise(teams * length, i, -128, 127)).map(Number)
      : noise(teams * length, i),
  );
  const found = await compute(
    `const uint team = ${scope === 'Subgroup' ? 'gl_SubgroupID' : 0};
    coopmat<${types[0]}, gl_Scope${scope}, ${m}, ${k}, A> x;
    coopmat<${types[1]}, gl_Scope${scope}, ${k}, ${n}, B> y;
    coopmat<${types[2]}, gl_Scope${scope}, ${m}, ${n}, C> z;
    coopMatLoad(x, a, team * ${m * k}, ${k}, BY_ROWS);
    coopMatLoad(y, b, team * ${k * n}, ${n}, BY_ROWS);
    coopMatLoad(z, c, team * ${m * n}, ${n}, BY_ROWS);
    coopMatStore(coopMatMulAdd(x, y, z), c, team * ${m * n}, ${n}, BY_ROWS);`,
    { a: [types[0], a], b: [types[1], b], c: [types[2], [...c, 7]] },
    { size, subgroupSize },
  );
  const products = list(teams, (team) => product(a.slice(team * m * k), b.slice(team * k * n), m, n, k)).flat();
  expect(found.c).toEqual(stored(types[2], [...products.map((x, i) => x + c[i]), 7]));
}

describe('a product', () => {
  // biome-ignore format: a table
  const shapes = [[1, 1, 1], [3, 5, 7], [16, 8, 16], [8, 64, 3], [32, 12, 5], [17, 33, 2], [64, 1, 4], [16, 48, 6]];
  test.each(shapes)('of %i by %i, %i deep', (...shape) => checkProduct({ shape }));

  // The first is summed by each invocation apart, as any is in a checked run, and the second by all together.
  describe.each([5, 16])('of 3 by %i', (columns) => {
    test.each([{}, { check: true }])('leaves zeros in its spare components, with %j', async (options) => {
      const length = Math.ceil((3 * columns) / 32);
      const { c } = await compute(
        `#define MATRIX(rows, columns, use) coopmat<float, gl_ScopeSubgroup, rows, columns, use>
        MATRIX(3, ${columns}, C) z = MATRIX(3, ${columns}, C)(5);
        for (int i = 0; i < n[0]; i++) z = coopMatMulAdd(MATRIX(3, 2, A)(1), MATRIX(2, ${columns}, B)(2), z);
        for (int i = 0; i < z.length(); i++) c[32 * i + gl_LocalInvocationIndex] = z[i];`,
        { n: ['int', [2]], c: ['float', list(32 * length, () => 7)] },
        options,
      );
      expect(c).toEqual(list(32 * length, (i) => (i < 3 * columns ? 13 : 0)));
    });
  });

  // biome-ignore format: a table
  const teams = [[4, 4], [12, 4], [16, 8], [32, 16], [128, 64], [256, 128], [1, 32], [3, 4], [5, 32], [20, 128], [40, 32], [33, 32], [22, 8]];
  describe.each(['Subgroup', 'Workgroup'])('in a %s', (scope) => {
    test.each(teams)('of %i invocations in subgroups of %i', async (size, subgroupSize) => {
      await checkProduct({ shape: [16, 16, 8], scope, size, subgroupSize });
      await checkProduct({ shape: [7, 10, 3], scope, size, subgroupSize });
    });
  });

  test.each([
    ['float16_t', 'float16_t', 'float16_t'],
    ['bfloat16_t', 'bfloat16_t', 'float'],
    ['bfloat16_t', 'bfloat16_t', 'bfloat16_t'],
    ['floate4m3_t', 'floate5m2_t', 'float16_t'],
    ['float', 'float', 'float'],
    ['double', 'double', 'double'],
    ['float', 'float', 'double'],
    ['int8_t', 'int8_t', 'int'],
    ['uint8_t', 'uint8_t', 'uint'],
    ['uint8_t', 'int8_t', 'int'],
    ['int8_t', 'uint8_t', 'int16_t'],
    ['int8_t', 'int8_t', 'int8_t'],
    ['int16_t', 'uint16_t', 'int64_t'],
  ])('of %s and %s into %s', (...types) => checkProduct({ shape: [8, 12, 16], types }));

  test.each([
    ['int8_t', 'int', -(2 ** 31), 2 ** 31 - 1, [-100, 100]],
    ['uint8_t', 'uint', 0, 2 ** 32 - 1, [0, 255]],
    ['int8_t', 'int8_t', -128, 127, [-5, 5]],
    ['uint8_t', 'uint8_t', 0, 255, [0, 7]],
  ])('of %s saturates in %s', async (type, sum, least, most, range) => {
    const [a, b] = [noise(32, 1, ...range), noise(32, 2, ...range)];
    const c = noise(64, 3, 0, 40).map((x, i) => (i % 2 ? most - x : least + x));
    const found = await compute(
      `coopmat<${type}, gl_ScopeSubgroup, 8, 4, A> x; coopMatLoad(x, a, 0, 4, BY_ROWS);
      coopmat<${type}, gl_ScopeSubgroup, 4, 8, B> y; coopMatLoad(y, b, 0, 8, BY_ROWS);
      coopmat<${sum}, gl_ScopeSubgroup, 8, 8, C> z; coopMatLoad(z, c, 0, 8, BY_ROWS);
      coopMatStore(coopMatMulAdd(x, y, z, gl_MatrixOperandsSaturatingAccumulation), c, 0, 8, BY_ROWS);`,
      { a: [type, a], b: [type, b], c: [sum, c] },
    );
    expect(found.c).toEqual(product(a, b, 8, 8, 4).map((x, i) => Math.max(least, Math.min(x + c[i], most))));
  });

  test('runs as often as each subgroup asks', async () => {
    const [a, b] = [noise(64, 1, -1, 1), noise(64, 2, -1, 1)];
    const { c } = await compute(
      `coopmat<float, gl_ScopeSubgroup, 8, 8, C> z; coopMatLoad(z, a, 0, 8, BY_ROWS);
      coopmat<float, gl_ScopeSubgroup, 8, 8, B> y; coopMatLoad(y, b, 0, 8, BY_ROWS);
      if (gl_SubgroupID == 1) return;
      for (uint i = 0; i < gl_SubgroupID; i++) z = coopMatMulAdd(coopmat<float, gl_ScopeSubgroup, 8, 8, A>(z), y, z);
      coopMatStore(z, c, gl_SubgroupID * 64, 8, BY_ROWS);`,
      { a: ['float', a], b: ['float', b], c: ['float', zeros(256)] },
      { size: 64, subgroupSize: 16 },
    );
    const step = (z) => product(z, b, 8, 8, 8).map((x, i) => x + z[i]);
    expect(c).toEqual([a, zeros(64), step(step(a)), step(step(step(a)))].flat());
  });
});

describe('a load and a store', () => {
  test.each(['uint8_t', 'float16_t', 'float', 'double'])('of %s leave the gaps between lines alone', async (type) => {
    const a = noise(80, 1, 1, 99);
    const { c } = await compute(
      `coopmat<${type}, gl_ScopeSubgroup, 5, 6, C> x;
      coopMatLoad(x, a, 16, 8, BY_ROWS);
      coopMatStore(x, c, 0, 7, BY_COLUMNS);
      coopMatLoad(x, a, 0, 9, BY_COLUMNS);
      coopMatStore(x, c, 42, 6, BY_ROWS);
      coopMatLoad(x, a, 0, 0, BY_ROWS);
      coopMatStore(x, c, 72, 6, BY_ROWS);`,
      { a: [type, a], c: [type, zeros(102)] },
    );
    expect(c).toEqual([
      ...grid(6, 7, (column, row) => (row < 5 ? a[16 + 8 * row + column] : 0)),
      ...grid(5, 6, (row, column) => a[9 * column + row]),
      ...grid(5, 6, (_, column) => a[column]),
    ]);
  });

  test.each([
    ['uvec4', 8],
    ['uint', 2],
    ['f16vec4', 4],
    ['float16_t', 1],
  ])('count in the elements of a shared array of %s', async (element, halves) => {
    const a = noise(256, 2);
    const { c } = await compute(
      `coopmat<float16_t, gl_ScopeSubgroup, 8, 16, A> x;
      coopMatLoad(x, a, gl_SubgroupID * 128, 16, BY_ROWS);
      coopMatStore(x, tile, gl_SubgroupID * ${128 / halves}, ${16 / halves}, BY_ROWS);
      barrier();
      coopMatLoad(x, tile, gl_SubgroupID * ${8 / halves}, ${16 / halves}, BY_COLUMNS);
      coopMatStore(x, c, gl_SubgroupID * 128, 16, BY_ROWS);`,
      { a: ['float16_t', a], c: ['float16_t', zeros(256)] },
      { size: 64, globals: `shared ${element} tile[${256 / halves}];` },
    );
    expect(c).toEqual(grid(16, 16, (row, column) => a[16 * column + row]));
  });

  test('keep within the buffer', async () => {
    const a = noise(20, 3, 1, 9);
    const found = await compute(
      `coopmat<float, gl_ScopeSubgroup, 8, 8, C> x;
      coopMatLoad(x, a, 0, 8, BY_ROWS);
      coopMatStore(x, c, 0, 8, BY_ROWS);
      coopMatStore(x, a, 16, 8, BY_ROWS);`,
      { a: ['float', a], c: ['float', noise(64, 4)] },
    );
    expect(found).toEqual({ a: [...a.slice(0, 16), ...a.slice(0, 4)], c: [...a, ...zeros(44)] });
  });

  test.each([
    ['Row', 'uint8_t', 1],
    ['Row', 'float16_t', 2],
    ['Row', 'float', 4],
    ['Column', 'uint8_t', 4],
    ['Column', 'float16_t', 1],
    ['Column', 'float', 2],
  ])('interleave blocks by %s, of %s, %i at a time', async (order, type, stride) => {
    const [rows, columns, perWord] = [16, 32, 4 / bytesOf(type)];
    const a = noise(rows * columns, 5, 0, 255);
    const blockAt = (down, across) =>
      grid(4, 4 * perWord, (y, x) => a[(4 * down + y) * columns + across * 4 * perWord + x]);
    const wide = columns / (4 * perWord);
    const blocks = order === 'Row' ? grid(rows / 4, wide, blockAt) : grid(wide, rows / 4, (x, y) => blockAt(y, x));
    const wordsOf = (group) =>
      grid(16, stride, (word, i) => blocks[group * stride + i].slice(word * perWord, (word + 1) * perWord));
    const layout = `gl_CooperativeMatrixLayout${order}BlockedInterleavedARM`;
    const { b, c } = await compute(
      `coopmat<${type}, gl_ScopeSubgroup, ${rows}, ${columns}, A> x, y;
      coopMatLoad(x, a, 0, ${columns}, BY_ROWS);
      coopMatStore(x, b, 0, ${stride}, ${layout});
      coopMatLoad(y, b, 0, ${stride}, ${layout});
      coopMatStore(y, c, 0, ${columns}, BY_ROWS);`,
      { a: [type, a], b: [type, zeros(a.length)], c: [type, zeros(a.length)] },
    );
    expect(b).toEqual(list(blocks.length / stride, wordsOf).flat(2));
    expect(c).toEqual(a);
  });
});

describe.each([
  [32, 32],
  [6, 8],
])('with %i invocations in a subgroup of %i', (size, subgroupSize) => {
  const [a, b] = [noise(120, 1, 1, 9), noise(120, 2, 1, 9)];
  const resultOf = async (body, globals = '', type = 'float') => {
    const { c } = await compute(
      `M x, y; coopMatLoad(x, a, 0, 12, BY_ROWS); coopMatLoad(y, b, 0, 12, BY_ROWS);
      ${body}
      coopMatStore(x, c, 0, 12, BY_ROWS);`,
      { a: [type, a], b: [type, b], c: [type, zeros(120)], n: ['uint', [3]] },
      {
        size,
        subgroupSize,
        globals: `#define OF(T) coopmat<T, gl_ScopeSubgroup, 10, 12, C>\n#define M OF(${type})\n${globals}`,
      },
    );
    return c;
  };
  const each = (make) => a.map((x, i) => make(x, b[i]));

  test.each(['float16_t', 'double', 'int', 'int8_t'])('arithmetic on %s goes element by element', async (type) => {
    const found = await resultOf(`x = -((x + y) * ${type}(2) - x * y + x * y / y - M(90));`, '', type);
    expect(found).toEqual(
      stored(
        type,
        each((x, y) => 90 - (2 * (x + y) - x * y + x)),
      ),
    );
  });

  test('conversions round and wrap', async () => {
    const found = await resultOf('x = M(OF(int8_t)(OF(uint)(x * 40.5))) + M(OF(floate5m2_t)(OF(double)(x * y)));');
    expect(found).toEqual(each((x, y) => (((x * 40.5) << 24) >> 24) + stored('floate5m2_t', [x * y])[0]));
  });

  test('elements change under divergent control flow', async () => {
    const found = await resultOf(`for (int i = 0; i < x.length(); i++) {
      const uint at = (i + ME) % x.length();
      if (x[at] > 5.0) continue;
      while (x[at] < y[at]) x[at] *= 2.0;
    }`);
    const doubled = (x, y) => (x < y ? doubled(2 * x, y) : x);
    expect(found).toEqual(each((x, y) => (x > 5 ? x : doubled(x, y))));
  });

  test('a copy keeps its elements when the original changes', async () => {
    const found = await resultOf('M old = x; for (int i = 0; i < x.length(); i++) x[i] = 100.0; x = x - old;');
    expect(found).toEqual(each((x) => 100 - x));
  });

  test('matrices lie in arrays and structs, and pass through functions', async () => {
    const found = await resultOf(
      `Pair pair = Pair(2.0, M[](x, y, x + y));
      kept = pair;
      for (uint i = 0; i < n[0]; i++) grow(pair.parts[i], pair.parts[(i + 1) % 3], pair.scale);
      x = (n[0] > 2 ? pair.parts[n[0] - 1] : y) - kept.parts[1];`,
      'struct Pair { float scale; M parts[3]; }; Pair kept; void grow(inout M m, M by, float scale) { m = m + by * scale; }',
    );
    expect(found).toEqual(each((x, y) => x + y + 2 * (x + 2 * y) - y));
  });

  test('matrices change places in a loop', async () => {
    const found = await resultOf('for (uint i = 0; i < n[0]; i++) { M t = x; x = y; y = t; } x = x * 10.0 + y;');
    expect(found).toEqual(each((x, y) => 10 * y + x));
  });
});

test.each([0, 1, 2, 5])('phis of matrices take their values at once, over %i turns', async (turns) => {
  const text = listing(
    withBuffer({
      needs: 'CooperativeMatrixKHR VulkanMemoryModel SPV_KHR_cooperative_matrix',
      globals: `%M = OpTypeCooperativeMatrixKHR %f32 %u3 %u8 %u8 %u2 %turns = OpConstant %u32 ${turns}
        %none = OpConstantNull %M %ones = OpConstantComposite %M %f1`,
      body: `%given = OpCooperativeMatrixLoadKHR %M %first %u0 %u8 OpBranch %top
        %top = OpLabel
        %x = OpPhi %M %given %start %y %next %y = OpPhi %M %ones %start %x %next
        %older = OpPhi %M %none %start %sum %next %i = OpPhi %u32 %u0 %start %j %next
        %sum = OpFAdd %M %older %x
        %goes = OpULessThan %bool %i %turns OpLoopMerge %end %next None OpBranchConditional %goes %next %end
        %next = OpLabel %j = OpIAdd %u32 %i %u1 OpBranch %top
        %end = OpLabel %result = OpFSub %M %older %y OpCooperativeMatrixStoreKHR %first %result %u0 %u8`,
    }),
  );
  const given = noise(64, 6, 2, 50);
  const data = Float32Array.of(0, ...given);
  await run(assembled(text), { groups: [1, 1, 1], bindings: { '0.0': data } });
  const wanted = given.map((x) => Math.ceil(turns / 2) * x + Math.floor(turns / 2) - (turns % 2 ? x : 1));
  expect([...data.slice(1)]).toEqual(wanted);
});

// Each product adds 16 to every element. Where nothing reads the addend again, the result takes its place.
test.each([
  ['a sum in a loop', 'for (int i = 0; i < n; i++) z = STEP(z);', 48],
  ['two steps in a round', 'for (int i = 0; i < n; i++) z = STEP(STEP(z));', 96],
  ['a sum that is tested last', 'int i = 0; do z = STEP(z); while (++i < n);', 48],
  ['an addend that is read again', 'for (int i = 0; i < n; i++) z = STEP(z) + z;', 112],
  ['a first step that is read again', 'for (int i = 0; i < n; i++) { w = STEP(z); z = STEP(w) - w; }', 16],
  ['an addend that outlives the loop', 'for (int i = 0; ; i++) { w = STEP(z); if (i == n) break; z = w; }', 48],
  ['an addend that the next round reads', 'for (int i = 0; i < n; i++) { w = z; z = STEP(z); } z = w;', 32],
  ['a step that is skipped', 'for (int i = 0; i < n; i++) { w = STEP(z); if (i != 1) z = w; }', 32],
  ['an inner loop', 'for (int i = 0; i < n; i++) { for (int k = 0; k < n; k++) w = STEP(z); z = w; }', 48],
  ['sums that change places', 'for (int i = 0; i < n; i++) { Sum t = STEP(z); z = STEP(STEP(w)); w = t; }', 80],
])('an accumulator: %s', async (_, loop, expected) => {
  const found = await compute(
    `const int n = int(c[0]);
    coopmat<float, gl_ScopeSubgroup, 16, 16, A> x = coopmat<float, gl_ScopeSubgroup, 16, 16, A>(1);
    coopmat<float, gl_ScopeSubgroup, 16, 16, B> y = coopmat<float, gl_ScopeSubgroup, 16, 16, B>(1);
    Sum z = Sum(0), w = Sum(0);
    ${loop}
    coopMatStore(z, c, 1, 16, BY_ROWS);`,
    { c: ['float', [3, ...zeros(256)]] },
    { globals: '#define Sum coopmat<float, gl_ScopeSubgroup, 16, 16, C>\n#define STEP(z) coopMatMulAdd(x, y, z)' },
  );
  expect(found.c).toEqual([3, ...list(256, () => expected)]);
});
