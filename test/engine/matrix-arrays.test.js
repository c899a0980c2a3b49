// The older and the vendors' forms of cooperative matrices.
import { expect, test } from 'vitest';
import { compute, grid, list, noise, product, stored, zeros } from '../support/ml.js';

const QCOM = { extensions: 'QCOM_cooperative_matrix_conversion' };
const matrix = (type, rows, columns, use) => `coopmat<${type}, gl_ScopeSubgroup, ${rows}, ${columns}, ${use}>`;

test.each([
  ['float', 'A', 32, 8],
  ['float16_t', 'B', 16, 20],
  ['int8_t', 'A', 5, 32],
  ['int', 'C', 16, 32],
])('arrays of %s become the lines of a matrix of the use %s, and come back', async (type, use, rows, columns) => {
  const [count, length] = use === 'B' ? [columns, rows] : [rows, columns];
  const given = noise(2 * 32 * length, 1);
  const found = await compute(
    `${type} line[${length}], back[${length}];
    for (int i = 0; i < ${length}; i++) line[i] = given[ME * ${length} + i];
    ${matrix(type, rows, columns, use)} m;
    vectorToCoopmatQCOM(line, m);
    coopMatStore(m, whole, gl_SubgroupID * ${count * length}, ${length}, ${use === 'B' ? 'BY_COLUMNS' : 'BY_ROWS'});
    coopmatToVectorQCOM(m + m, back);
    if (gl_SubgroupInvocationID < ${count})
      for (int i = 0; i < ${length}; i++) doubled[(gl_SubgroupID * ${count} + gl_SubgroupInvocationID) * ${length} + i] = back[i];`,
    { given: [type, given], whole: [type, zeros(2 * count * length)], doubled: [type, zeros(2 * count * length)] },
    { ...QCOM, size: 64 },
  );
  const lines = [0, 32 * length].flatMap((start) => given.slice(start, start + count * length));
  expect(found.whole).toEqual(lines);
  expect(found.doubled).toEqual(lines.map((x) => 2 * x));
});

test('words are packed lines', async () => {
  const given = noise(32 * 16, 2);
  const found = await compute(
    `float16_t line[16]; uint words[8];
    for (int i = 0; i < 16; i++) line[i] = given[ME * 16 + i];
    bitcastQCOM(line, words);
    ${matrix('float16_t', 32, 16, 'A')} m;
    vectorToCoopmatQCOM(words, m);
    coopmatToVectorQCOM(-m, words);
    for (int i = 0; i < 8; i++) given[ME * 16 + 2 * i + 1] = unpackFloat2x16(words[i]).y;`,
    { given: ['float16_t', given] },
    QCOM,
  );
  expect(found.given).toEqual(given.map((x, i) => (i % 2 ? -x : x)));
});

test.each([16, 100])('a slice of an array of %i may start anywhere', async (length) => {
  const found = await compute(
    `uint whole[${length}], moving[4], fixedPart[4];
    for (int i = 0; i < ${length}; i++) whole[i] = 10 * i;
    extractSubArrayQCOM(whole, ME, moving);
    extractSubArrayQCOM(whole, 3, fixedPart);
    r[ME] = moving[2] + fixedPart[1];`,
    { r: ['uint', zeros(8)] },
    { ...QCOM, size: 8 },
  );
  expect(found.r).toEqual(list(8, (i) => 10 * (i + 2) + 40));
});

test('a matrix with more rows than the subgroup has invocations is refused', async () => {
  const body = `float line[8]; ${matrix('float', 32, 8, 'A')} m; vectorToCoopmatQCOM(line, m); coopMatStore(m, r, 0, 8, 0);`;
  await expect(compute(body, { r: ['float', zeros(256)] }, { ...QCOM, subgroupSize: 16 })).rejects.toThrow(
    '32 rows as the arrays of a subgroup of 16',
  );
});

test.each(['float', 'float16_t', 'int'])('a transposition converts to %s', async (type) => {
  const given = noise(6 * 20, 3);
  const found = await compute(
    `${matrix('float', 6, 20, 'C')} m; ${matrix(type, 20, 6, 'A')} t;
    coopMatLoad(m, given, 0, 20, BY_ROWS);
    coopMatTransposeEXT(t, m);
    coopMatStore(t, r, 0, 6, BY_ROWS);`,
    { given: ['float', given], r: [type, zeros(120)] },
    { extensions: 'EXT_cooperative_matrix_maintenance1' },
  );
  expect(found.r).toEqual(grid(20, 6, (row, column) => given[column * 20 + row]));
});

test.each([
  ['f', 16, 'float16_t', 'float'],
  ['i', 8, 'int8_t', 'int'],
])("NVIDIA's %scoopmatNV multiplies", async (kind, bits, narrow, wide) => {
  const [a, b] = [noise(16 * 8, 4), noise(8 * 8, 5)];
  const type = (width, rows) => `${kind}coopmatNV<${width}, gl_ScopeSubgroup, ${rows}, 8>`;
  const found = await compute(
    `${type(bits, 16)} x; ${type(bits, 8)} y;
    coopMatLoadNV(x, a, 0, 8, false);
    coopMatLoadNV(y, b, 0, 8, false);
    ${type(32, 16)} z = coopMatMulAddNV(x, y, ${type(32, 16)}(1));
    coopMatStoreNV(z, c, 0, 16, true);
    c[128] = ${wide}(parts.length());`,
    { a: [narrow, a], b: [narrow, b], c: [wide, zeros(129)] },
    {
      extensions: 'NV_cooperative_matrix NV_integer_cooperative_matrix',
      globals: `${type(32, 16)} any16; int parts[any16.length()];`,
    },
  );
  const sums = product(a, b, 16, 8, 8);
  expect(found.c).toEqual(stored(wide, [...grid(8, 16, (column, row) => sums[row * 8 + column] + 1), 4]));
});
