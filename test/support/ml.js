import { decodeFloat, encodeFloat } from '../../src/base/numeric/float.ts';
import * as formats from '../../src/base/numeric/formats.ts';
import { run } from '../../src/index.ts';
import { ARITHMETIC, build, MATRICES, shader } from './shaders.js';

// biome-ignore format: a table
/** By their names in GLSL. */
export const FORMATS = {
  float16_t: formats.F16, bfloat16_t: formats.BF16, floate4m3_t: formats.E4M3, floate5m2_t: formats.E5M2,
  float: formats.F32, double: formats.F64,
};

// biome-ignore format: a table
const INTEGER_ARRAYS = {
  int8_t: Int8Array, uint8_t: Uint8Array, int16_t: Int16Array, uint16_t: Uint16Array, int: Int32Array, uint: Uint32Array,
  int64_t: BigInt64Array, uint64_t: BigUint64Array,
};
export const WORD_ARRAYS = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array };

export const list = (length, make) => Array.from({ length }, (_, i) => make(i));
export const total = (length, term) => list(length, term).reduce((sum, x) => sum + x, 0);
/** A matrix, row by row. */
export const grid = (rows, columns, make) => list(rows * columns, (i) => make(Math.floor(i / columns), i % columns));

/** Whole numbers from `least` to `most`, the same ones for the same seed. */
export function noise(length, seed, least = -4, most = 4) {
  let state = seed;
  return list(length, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return least + Math.floor((state / 2 ** 32) * (most - least + 1));
  });
}

export const product = (a, b, rows, columns, depth) =>
  grid(rows, columns, (row, column) => total(depth, (k) => a[row * depth + k] * b[k * columns + column]));

export function pack(type, values) {
  const format = FORMATS[type];
  if (format) return WORD_ARRAYS[format.width].from(values, (value) => encodeFloat(format, value));
  return INTEGER_ARRAYS[type].from(values, type.endsWith('64_t') ? BigInt : Number);
}

export const unpack = (type, array) =>
  [...array].map((bits) => (FORMATS[type] ? decodeFloat(FORMATS[type], bits) : bits));
/** What is left of numbers that are stored as a type. */
export const stored = (type, values) => unpack(type, pack(type, values));
export const bytesOf = (type) => pack(type, []).BYTES_PER_ELEMENT;
export const zeros = (length) => new Array(length).fill(0);

export const NUMBERS = `${ARITHMETIC} EXT_bfloat16 EXT_float_e4m3 EXT_float_e5m2`;
const EXTENSIONS = `${NUMBERS} ${MATRICES} NV_cooperative_matrix2 ARM_cooperative_matrix_layouts NV_cooperative_vector
  KHR_shader_subgroup_basic EXT_buffer_reference EXT_integer_dot_product`.replace(/\s+/g, ' ');

const PRELUDE = `#define A gl_MatrixUseA
#define B gl_MatrixUseB
#define C gl_MatrixUseAccumulator
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor
#define ME gl_LocalInvocationIndex`;

/** Runs `body` on arrays that are given as `name: [type, values]`, and gives what they then hold. */
export async function compute(body, arrays, { globals = '', extensions = '', size = 32, ...options } = {}) {
  const entries = Object.entries(arrays);
  const blocks = entries.map(
    ([name, [type]], i) => `layout(binding = ${i + 1}) buffer Block${i} { ${type} ${name}[]; };`,
  );
  const source = shader(body, {
    extensions: `${EXTENSIONS} ${extensions}`,
    globals: [`layout(local_size_x = ${size}) in;`, PRELUDE, ...blocks, globals].join('\n'),
  });
  const data = entries.map(([, [type, values]]) => pack(type, values));
  const bindings = { ...Object.fromEntries(data.map((array, i) => [`0.${i + 1}`, array])), ...options.bindings };
  await run(build(source).words, { groups: [1, 1, 1], threads: 1, ...options, bindings });
  return Object.fromEntries(entries.map(([name, [type]], i) => [name, unpack(type, data[i])]));
}
