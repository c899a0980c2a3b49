// Loads and stores of cooperative matrices through tensor layouts and views.
import { describe, expect, test } from 'vitest';
import { bytesOf, compute, grid, list, noise, pack, zeros } from '../support/ml.js';

const [ROWS, COLUMNS] = [6, 8];
const [OLD, OUTSIDE] = [-1, -2];
const modulo = (x, size) => ((x % size) + size) % size;

const CLAMPS = {
  Undefined: (x) => x,
  Constant: (x, size) => (x >= 0 && x < size ? x : Number.NaN),
  ClampToEdge: (x, size) => Math.max(0, Math.min(x, size - 1)),
  Repeat: modulo,
  MirrorRepeat: (x, size) => (size === 1 ? 0 : size - 1 - Math.abs(modulo(x, 2 * size - 2) - (size - 1))),
};

const packedStrides = (sizes) => sizes.map((_, i) => sizes.slice(i + 1).reduce((x, y) => x * y, 1));
const weighted = (coordinates, strides) => coordinates.reduce((sum, x, i) => sum + x * strides[i], 0);
const coordinatesOf = (index, sizes) => packedStrides(sizes).map((stride, i) => Math.floor(index / stride) % sizes[i]);

/** An element's index in memory: null if it is clipped, and NaN if it is outside the tensor. */
function locate({ sizes, strides = packedStrides(sizes), offsets, spans, view }, mode, row, column) {
  let index = row * COLUMNS + column;
  if (view) {
    const { order, sizes: shape = spans, strides: steps = packedStrides(shape), clip = [0, ROWS, 0, COLUMNS] } = view;
    const [top, height, left, width] = clip;
    if (row < top || row >= top + height || column < left || column >= left + width) return null;
    const permuted = (values) => order.map((axis) => values[axis]);
    index = weighted(
      coordinatesOf((row - top) * Math.min(width, COLUMNS) + column - left, permuted(shape)),
      permuted(steps),
    );
  }
  return weighted(
    coordinatesOf(index, spans).map((x, i) => CLAMPS[mode](x + offsets[i], sizes[i])),
    strides,
  );
}

/** Declares `t` and `v`. `word` spells each number. */
function declarations({ sizes, strides, offsets, spans, view }, mode, type, word) {
  const words = (values) => values.map(word).join(', ');
  const kind = `${sizes.length}, gl_CooperativeMatrixClampMode${mode}NV`;
  const outside = pack(type, [OUTSIDE])[0];
  const viewKind = view && `${view.order.length}, ${'sizes' in view}, ${view.order}`;
  return [
    `tensorLayoutNV<${kind}> t = setTensorLayoutDimensionNV(createTensorLayoutNV(${kind}), ${words(sizes)});`,
    strides && `t = setTensorLayoutStrideNV(t, ${words(strides)});`,
    // Offsets add up, so the first slice is undone by the second.
    `t = sliceTensorLayoutNV(t, ${words(sizes.flatMap(() => [1, 1]))});`,
    `t = sliceTensorLayoutNV(t, ${words(offsets.flatMap((offset, i) => [offset - 1, spans[i]]))});`,
    `t = setTensorLayoutClampValueNV(t, ${word(outside)});`,
    view && `tensorViewNV<${viewKind}> v = createTensorViewNV(${viewKind});`,
    view?.sizes && `v = setTensorViewDimensionsNV(v, ${words(view.sizes)});`,
    view?.strides && `v = setTensorViewStrideNV(v, ${words(view.strides)});`,
    view?.clip && `v = setTensorViewClipNV(v, ${words(view.clip)});`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Checks a load and a store, both with constants and with numbers that only the running kernel knows. */
async function check(tensor, mode, type = 'float', options = {}) {
  const start = 16 / bytesOf(type);
  const [a, b] = [noise(400, 1, 1, 120), list(ROWS * COLUMNS, (i) => i + 1)];
  const places = (clamp) => grid(ROWS, COLUMNS, (row, column) => locate(tensor, clamp, row, column));
  const loaded = places(mode).map((index) => (index === null ? OLD : (a[start + index] ?? OUTSIDE)));
  const written = zeros(a.length);
  for (const [i, index] of places('Constant').entries()) if (Number.isInteger(index)) written[start + index] = b[i];
  const addressing = tensor.view ? 't, v' : 't';
  for (const word of [(x) => `${x >>> 0}u`, (x) => `${x >>> 0}u + zero[0]`]) {
    const { c, d } = await compute(
      `${declarations(tensor, mode, type, word)}
      M x = M(${OLD});
      coopMatLoadTensorNV(x, a, ${start}, ${addressing});
      coopMatStore(x, c, 0, ${COLUMNS}, BY_ROWS);
      coopMatLoad(x, b, 0, ${COLUMNS}, BY_ROWS);
      coopMatStoreTensorNV(x, d, ${start}, ${addressing});`,
      { a: [type, a], b: [type, b], c: [type, zeros(b.length)], d: [type, zeros(a.length)], zero: ['uint', [0]] },
      { globals: `#define M coopmat<${type}, gl_ScopeWorkgroup, ${ROWS}, ${COLUMNS}, C>`, ...options },
    );
    expect(c).toEqual(loaded);
    expect(d).toEqual(written);
  }
}

const INSIDE = { sizes: [11, 13], offsets: [2, 3], spans: [6, 8] };
const OVERHANGING = { sizes: [3, 4], strides: [5, 1], offsets: [-2, -3], spans: [6, 8] };

describe('a layout', () => {
  test.each([
    ['a slice', INSIDE],
    ['strides', { ...INSIDE, strides: [30, 2] }],
    ['one dimension', { sizes: [90], offsets: [7], spans: [48] }],
    ['a slice of another shape', { ...INSIDE, spans: [8, 6] }],
    ['five dimensions', { sizes: [3, 3, 4, 2, 5], offsets: [1, 0, 1, 1, 1], spans: [2, 2, 3, 1, 4] }],
  ])('with %s', (_, tensor) => check(tensor, 'Undefined'));

  test.each(['Constant', 'ClampToEdge', 'Repeat', 'MirrorRepeat'])('clamps by %s', async (mode) => {
    await check(OVERHANGING, mode);
    await check({ sizes: [1, 3], offsets: [-3, -17], spans: [6, 8] }, mode);
  });

  test.each(['int8_t', 'float16_t', 'bfloat16_t', 'int'])('takes its clamp value as the bits of %s', (type) =>
    check(OVERHANGING, 'Constant', type, { size: 7 }),
  );
});

describe('a view', () => {
  test.each([
    ['transposes', { ...INSIDE, spans: [8, 6], view: { order: [1, 0] } }],
    [
      'rotates three dimensions',
      { sizes: [4, 5, 6], offsets: [1, 1, 2], spans: [2, 4, 6], view: { order: [2, 0, 1] } },
    ],
    ['has dimensions of its own', { ...INSIDE, view: { order: [0, 2, 1, 3], sizes: [3, 2, 4, 2] } }],
    ['has strides of its own', { ...INSIDE, spans: [9, 10], view: { order: [1, 0], sizes: [8, 6], strides: [11, 2] } }],
    ['clips', { ...INSIDE, spans: [3, 5], view: { order: [0, 1], clip: [2, 3, 1, 5] } }],
    ['clips beyond the matrix', { ...INSIDE, view: { order: [0, 1], clip: [1, 100, 2, 100] } }],
    ['transposes what overhangs', { ...OVERHANGING, spans: [7, 5], view: { order: [1, 0], clip: [1, 5, 0, 7] } }],
  ])('%s', (_, tensor) => check(tensor, 'Constant', 'float', { size: 20, subgroupSize: 8 }));
});

describe('a decode function', () => {
  // A block is a scale and four bytes. The tensor has 5 rows of 10 numbers, and so 3 blocks to a row.
  const scales = noise(16, 1, 1, 9);
  const codes = noise(64, 2, 0, 100);
  const bytes = list(16, (i) => [
    ...new Uint8Array(pack('float16_t', [scales[i]]).buffer),
    ...codes.slice(4 * i, 4 * i + 4),
  ]).flat();
  const globals = `layout(buffer_reference, buffer_reference_align = 2) buffer Quantised { float16_t scale; uint8_t codes[4]; };
    float one(const in Quantised block, const in uint at[2], const in uint within[2]) {
      return float(block.scale) * float(block.codes[within[1]]) + float(1000 * at[0] + 10000 * at[1]);
    }
    vec2 two(const in Quantised block, const in uint at[2], const in uint within[2]) {
      return vec2(one(block, at, within), one(block, at, uint[](within[0], within[1] + 1)));
    }`;
  const valueAt = (y, x) => {
    const block = 1 + 3 * y + (x >> 2);
    return y < 5 && x < 10 ? scales[block] * codes[4 * block + (x & 3)] + 1000 * y + 10000 * (x >> 2) : 0;
  };

  test.each([
    ['gets its block and its coordinates', 'one', (row, column) => valueAt(row + 1, column + 4)],
    ['may come with one for several elements', 'one, two', (row, column) => valueAt(row + 1, column + 4)],
    ['follows a view', 'createTensorViewNV(2, false, 1, 0), one', (row, column) => valueAt(column + 1, row + 4)],
  ])('%s', async (_, operands, wanted) => {
    const { c } = await compute(
      `tensorLayoutNV<2, gl_CooperativeMatrixClampModeConstantNV> t = createTensorLayoutNV(2, gl_CooperativeMatrixClampModeConstantNV);
      t = setTensorLayoutDimensionNV(setTensorLayoutBlockSizeNV(t, 1, 4), 5, 10);
      coopmat<float, gl_ScopeSubgroup, 8, 8, A> x;
      coopMatLoadTensorNV(x, a, 6, sliceTensorLayoutNV(t, 1, 8, 4, 8), ${operands});
      coopMatStore(x, c, 0, 8, BY_ROWS);`,
      { a: ['uint8_t', bytes], c: ['float', zeros(64)] },
      { globals, extensions: 'NV_cooperative_matrix_decode_vector' },
    );
    expect(c).toEqual(grid(8, 8, wanted));
  });
});

test('a view that takes its sizes from a layout of another rank is refused', async () => {
  const body = `coopmat<float, gl_ScopeSubgroup, 8, 8, C> m = coopmat<float, gl_ScopeSubgroup, 8, 8, C>(1.0);
    coopMatStoreTensorNV(m, data, 0, createTensorLayoutNV(2), createTensorViewNV(3));`;
  await expect(compute(body, { data: ['float', zeros(64)] })).rejects.toThrow('a tensor view of 3 dimensions');
});
