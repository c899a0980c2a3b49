// Cooperative vectors.
import { describe, expect, test } from 'vitest';
import { decodeFloat, encodeFloat, roundHalfEven } from '../../src/base/numeric/float.ts';
import { bytesOf, compute, FORMATS, grid, list, noise, pack, product, stored, total, zeros } from '../support/ml.js';

const SIZE = 11;

describe.each([1, 5, 64, 70])('a vector of %i', (length) => {
  const [a, b] = [noise(SIZE * length, 1, 1, 9), noise(SIZE * length, 2, 1, 9)];
  async function resultOf(type, body, globals = '') {
    const { c } = await compute(
      `const uint at = ME * ${length * bytesOf(type)};
      V x, y; coopVecLoadNV(x, a, at); coopVecLoadNV(y, b, at);
      ${body}
      coopVecStoreNV(x, c, at);`,
      { a: [type, a], b: [type, b], c: [type, zeros(a.length)] },
      { size: SIZE, globals: `#define OF(T) coopvecNV<T, ${length}>\n#define V OF(${type})\n${globals}` },
    );
    return c;
  }
  const each = (make) => a.map((x, i) => make(x, b[i], Math.floor(i / length), i % length));

  test.each(['float16_t', 'float', 'double'])('has the arithmetic of %s', async (type) => {
    const found = await resultOf(
      type,
      `x = fma(x, y, -x / V(4)) * ${type}(2) + clamp(x, V(3), V(6)) - step(x, y) + min(x, y);`,
    );
    expect(found).toEqual(
      each((x, y) => 2 * (x * y - x / 4) + Math.max(3, Math.min(x, 6)) - Number(y >= x) + Math.min(x, y)),
    );
  });

  test.each(['int8_t', 'int'])('has the arithmetic of %s', async (type) => {
    const found = await resultOf(type, 'x = ((-x * y) >> V(1)) + (~x ^ y) + (x << V(5)) + max(-x, y - V(7)) / V(2);');
    expect(found).toEqual(
      stored(
        type,
        each((x, y) => ((-x * y) >> 1) + (~x ^ y) + (x << 5) + Math.trunc(Math.max(-x, y - 7) / 2)),
      ),
    );
  });

  test('converts', async () => {
    const found = await resultOf('float', 'x = V(OF(int16_t)(x * -1.5)) + V(OF(float16_t)(y * 1001.0));');
    expect(found).toEqual(each((x, y) => Math.trunc(x * -1.5) + stored('float16_t', [y * 1001])[0]));
  });

  test('is indexed and swapped differently by each invocation', async () => {
    const found = await resultOf(
      'float',
      `x[ME % ${length}] = y[ME % ${length}] + 20.0;
      for (uint i = 0; i < ME; i++) { V t = x; x = y; y = t; }`,
    );
    expect(found).toEqual(each((x, y, me, i) => (me % 2 ? y : i === me % length ? y + 20 : x)));
  });

  test('goes through shared memory', async () => {
    const found = await resultOf(
      'float16_t',
      `coopVecStoreNV(x, words, ME * 160); barrier();
      coopVecLoadNV(x, words, (${SIZE - 1} - ME) * 160);`,
      `shared uvec4 words[${SIZE * 10}];`,
    );
    expect(found).toEqual(each((_x, _y, me, i) => a[(SIZE - 1 - me) * length + i]));
  });
});

// biome-ignore format: a table
const COMPONENTS = {
  float16_t: 'Float16', float: 'Float32', double: 'Float64', floate4m3_t: 'FloatE4M3', floate5m2_t: 'FloatE5M2',
  int8_t: 'SignedInt8', int16_t: 'SignedInt16', int: 'SignedInt32', int64_t: 'SignedInt64',
  uint8_t: 'UnsignedInt8', uint16_t: 'UnsignedInt16', uint: 'UnsignedInt32', uint64_t: 'UnsignedInt64',
};
const component = (type) => `gl_ComponentType${COMPONENTS[type]}NV`;
const layoutNamed = (name) => `gl_CooperativeVectorMatrixLayout${name}NV`;
const rawBytes = (type, values) => new Uint8Array(pack(type, values).buffer);

/** To nearest, saturating. */
function interpreted(type, x) {
  if (FORMATS[type]) return decodeFloat(FORMATS[type], encodeFloat(FORMATS[type], x, bytesOf(type) === 1));
  const count = 2 ** (8 * bytesOf(type));
  const least = type.startsWith('u') ? 0 : -count / 2;
  return Math.max(least, Math.min(roundHalfEven(x), least + count - 1));
}

/** A matrix as it lies in memory, and its stride in elements. */
function laidOut(matrix, rows, columns, layout) {
  if (layout === 'RowMajor')
    return [grid(rows, columns + 3, (y, x) => (x < columns ? matrix[y * columns + x] : 0)), columns + 3];
  if (layout === 'ColumnMajor')
    return [grid(columns, rows + 1, (x, y) => (y < rows ? matrix[y * columns + x] : 0)), rows + 1];
  return [matrix, 0];
}

describe('a product with a matrix', () => {
  test.each([
    ['RowMajor', false, 8, 16],
    ['RowMajor', false, 70, 67],
    ['ColumnMajor', false, 5, 7],
    ['InferencingOptimal', false, 12, 3],
    ['InferencingOptimal', true, 12, 3],
    ['TrainingOptimal', false, 1, 9],
    ['TrainingOptimal', true, 7, 4],
  ])('laid out %s, transposed: %s, %i by %i', async (layout, isTransposed, m, k) => {
    const matrices = [noise(m * k, 1), noise(m * k, 2)];
    const [inputs, bias] = [noise(SIZE * k, 3), noise(m + 4, 4)];
    const memory = matrices.map((matrix) =>
      isTransposed
        ? laidOut(
            grid(k, m, (x, y) => matrix[y * k + x]),
            k,
            m,
            layout,
          )
        : laidOut(matrix, m, k, layout),
    );
    const [[{ length }, stride]] = memory;
    const half = component('float16_t');
    const operands = `${half}, weights, ME % 2 * ${2 * length}, ${half}`;
    const shape = `${m}, ${k}, ${layoutNamed(layout)}, ${isTransposed}, ${2 * stride}`;
    const { plain, biased } = await compute(
      `coopvecNV<float16_t, ${k}> x; coopVecLoadNV(x, inputs, ME * ${2 * k});
      coopvecNV<float, ${m}> y;
      coopVecMatMulNV(y, x, ${operands}, ${shape});
      coopVecStoreNV(y, plain, ME * ${4 * m});
      if (ME == 3) return;
      coopVecMatMulAddNV(y, x, ${operands}, bias, 16, ${component('float')}, ${shape});
      coopVecStoreNV(y, biased, ME * ${4 * m});`,
      {
        inputs: ['float16_t', inputs],
        weights: ['float16_t', memory.flatMap(([values]) => values)],
        bias: ['float', bias],
        plain: ['float', zeros(SIZE * m)],
        biased: ['float', zeros(SIZE * m)],
      },
      { size: SIZE },
    );
    const wanted = list(SIZE, (me) => product(matrices[me % 2], inputs.slice(me * k), m, 1, k)).flat();
    expect(plain).toEqual(wanted);
    expect(biased).toEqual(grid(SIZE, m, (me, i) => (me === 3 ? 0 : wanted[me * m + i] + bias[4 + i])));
  });

  // biome-ignore format: a table
  test.each([
    // The input, what it is read as, the matrix, the bias and the result.
    ['float16_t', 'floate4m3_t', 'floate4m3_t', 'float16_t', 'float16_t'],
    ['float', 'floate5m2_t', 'floate5m2_t', 'float16_t', 'float'],
    ['float', 'float16_t', 'float16_t', 'float16_t', 'float'],
    ['float', 'double', 'double', 'double', 'float'],
    ['double', 'float', 'float', 'float', 'float'],
    ['int', 'float16_t', 'float16_t', 'float', 'float'],
    ['int16_t', 'floate4m3_t', 'float16_t', 'float', 'float'],
    ['float', 'int8_t', 'int8_t', 'int', 'int'],
    ['float16_t', 'uint8_t', 'uint8_t', 'uint', 'uint'],
    ['float', 'int', 'int16_t', 'int16_t', 'int'],
    ['int', 'int8_t', 'int8_t', 'int', 'int'],
    ['int', 'uint8_t', 'int8_t', 'int8_t', 'int'],
    ['uint', 'int8_t', 'uint8_t', 'uint8_t', 'int'],
    ['uint', 'int16_t', 'uint16_t', 'uint16_t', 'uint'],
    ['int8_t', 'int8_t', 'int8_t', 'int', 'int'],
    ['uint8_t', 'int8_t', 'int8_t', 'int', 'int'],
    ['int8_t', 'uint16_t', 'int8_t', 'int', 'int'],
    ['int16_t', 'int64_t', 'int64_t', 'int64_t', 'int'],
    ['int', 'uint64_t', 'uint64_t', 'uint64_t', 'uint'],
    ['int64_t', 'int8_t', 'int8_t', 'int', 'int'],
    ['int64_t', 'uint', 'int8_t', 'int', 'int'],
    ['uint64_t', 'int16_t', 'int8_t', 'int', 'int'],
    ['float', 'int8_t', 'int8_t', 'float', 'float'],
  ])('of %s as %s, by %s, plus %s, into %s', async (type, readAs, matrixType, biasType, resultType) => {
    const [m, k] = [3, 4];
    const inputs = stored(type, noise(SIZE * k, 1, -1200, 1200).map((x) => (FORMATS[type] ? x / 2 : x)));
    const small = (as, length) => noise(length, length, as.startsWith('u') ? 0 : -3, 3);
    const [matrix, bias] = [small(matrixType, m * k), small(biasType, m)];
    const { c } = await compute(
      `coopvecNV<${type}, ${k}> x; coopVecLoadNV(x, a, ME * ${k * bytesOf(type)});
      coopvecNV<${resultType}, ${m}> y;
      coopVecMatMulAddNV(y, x, ${component(readAs)}, weights, 0, ${component(matrixType)}, bias, 0, ${component(biasType)},
        ${m}, ${k}, ${layoutNamed('InferencingOptimal')}, false, 0);
      coopVecStoreNV(y, c, ME * ${m * bytesOf(resultType)});`,
      {
        a: [type, inputs],
        weights: ['uint8_t', rawBytes(matrixType, matrix)],
        bias: ['uint8_t', rawBytes(biasType, bias)],
        c: [resultType, zeros(SIZE * m)],
      },
      { size: SIZE },
    );
    const term = (me, row, i) => matrix[row * k + i] * interpreted(readAs, Number(inputs[me * k + i]));
    expect(c).toEqual(stored(resultType, grid(SIZE, m, (me, row) => bias[row] + total(k, (i) => term(me, row, i)))));
  });

  test.each(['int8_t', 'uint8_t'])('of packed %s', async (type) => {
    const [inputs, matrix] = [stored(type, noise(SIZE * 8, 1, 0, 255)), noise(4 * 7, 2, -128, 127)];
    const { c } = await compute(
      `coopvecNV<uint, 2> x; coopVecLoadNV(x, a, ME * 8);
      coopvecNV<int, 4> y;
      coopVecMatMulNV(y, x, gl_ComponentType${COMPONENTS[type]}PackedNV, weights, 0, ${component('int8_t')},
        4, 7, ${layoutNamed('RowMajor')}, false, 7);
      coopVecStoreNV(y, c, ME * 16);`,
      { a: [type, inputs], weights: ['int8_t', matrix], c: ['int', zeros(SIZE * 4)] },
      { size: SIZE },
    );
    expect(c).toEqual(list(SIZE, (me) => product(matrix, inputs.slice(8 * me), 4, 1, 7)).flat());
  });
});

describe('training', () => {
  const GROUPS = 20;
  const options = { size: SIZE, groups: [GROUPS, 1, 1], threads: 2 };

  test.each([
    ['TrainingOptimal', 'float16_t', 3, 5],
    ['TrainingOptimal', 'float', 2, 66],
    ['RowMajor', 'float', 4, 3],
    ['ColumnMajor', 'float16_t', 4, 3],
  ])('adds up outer products, laid out %s, in %s', async (layout, type, m, n) => {
    const [a, b] = [noise(SIZE * m, 1, -2, 2), noise(SIZE * n, 2, -2, 2)];
    const sums = grid(m, n, (y, x) => GROUPS * total(SIZE, (me) => a[me * m + y] * b[me * n + x]));
    const [wanted, stride] = laidOut(sums, m, n, layout);
    const { c } = await compute(
      `coopvecNV<float16_t, ${m}> x; coopVecLoadNV(x, a, ME * ${2 * m});
      coopvecNV<float16_t, ${n}> y; coopVecLoadNV(y, b, ME * ${2 * n});
      coopVecOuterProductAccumulateNV(x, y, c, ${8 * bytesOf(type)}, ${stride * bytesOf(type)}, ${layoutNamed(layout)}, ${component(type)});`,
      { a: ['float16_t', a], b: ['float16_t', b], c: [type, list(8 + wanted.length, () => 1)] },
      options,
    );
    expect(c).toEqual([...zeros(8), ...wanted].map((x) => x + 1));
  });

  test.each([
    ['float16_t', 5],
    ['float', 70],
  ])('adds up vectors of %s', async (type, length) => {
    const a = noise(SIZE * length, 3);
    const { c } = await compute(
      `coopvecNV<${type}, ${length}> x; coopVecLoadNV(x, a, ME * ${length * bytesOf(type)});
      if (ME != 2) coopVecReduceSumAccumulateNV(x, c, ${8 * bytesOf(type)});`,
      { a: [type, a], c: [type, zeros(9 + length)] },
      options,
    );
    const sums = list(length, (i) => GROUPS * total(SIZE, (me) => (me === 2 ? 0 : a[me * length + i])));
    expect(c).toEqual([...zeros(8), ...sums, 0]);
  });
});
