// Ten of ggml's kernels, each with its macros and a small job for a given subgroup size. The buffers have just the right
// size, and the counts leave the last workgroup or tile partly empty.
import { encodeFloats } from '../../dist/index.js';

const floats = (length) => Float32Array.from({ length }, (_, i) => Math.sin(i * i));
const halves = (length) => encodeFloats(floats(length), 'f16');
const inOrder = (...resources) => Object.fromEntries(resources.map((resource, i) => [`0.${i}`, resource]));
const macros = (text) => text.split(' ').map((macro) => `-D${macro}`);
const bitsOf = (float) => new Uint32Array(Float32Array.of(float).buffer)[0];
const words = (...values) => Uint32Array.from(values);
const ONE = bitsOf(1);

const F32 = 'B_TYPE=float FLOAT_TYPE=float FLOAT_TYPEV2=vec2';
const PLAIN = macros(`${F32} A_TYPE=float D_TYPE=float`);
const F16 = 'FLOAT16=1 FLOAT_TYPE=float16_t FLOAT_TYPEV2=f16vec2 FLOAT_TYPEV4=f16vec4 ACC_TYPE=float ACC_TYPEV2=vec2';
const PRODUCT = `${F16} DATA_A_F16=1 D_TYPE=float B_TYPEV4=f16vec4 B_TYPE_SCALAR=float16_t FLOAT_TYPEV8=f16mat2x4`;
const TILED = `${PRODUCT} B_TYPE=f16mat2x4 LOAD_VEC_A=8 LOAD_VEC_B=8`;

/** One workgroup makes a tile of 32 by 32. */
function product(m, n, k, spec, ...morePush) {
  return {
    groups: [Math.ceil(m / 32), Math.ceil(n / 32), 1],
    spec,
    push: words(m, n, k, k, k, m, m * k, n * k, m * n, 0, 1, k, 1, 1, 1, 1, ...morePush),
    bindings: inOrder(halves(m * k), halves(n * k), floats(m * n)),
  };
}

function attention(subgroupSize) {
  const [rows, keys, head] = [3, 37, 16];
  const strides = [head, 4 * rows * head, 4 * rows * head, ...[0, 1].flatMap(() => [head, 2 * keys * head, 0])];
  const mask = encodeFloats(floats(rows * keys), 'f16');
  return {
    groups: [2, 1, 1],
    spec: { ...[64, 2, 32, head, head, 1, 4, 1, subgroupSize, 1, 2, 0, 1, 1, 2, 2] },
    push: words(rows, keys, 1, rows, 1, 1, 1, 1, 1, 1, 1, rows, 1, 1, ...strides, ONE, 0, 0, 1, ONE, ONE, 1, keys, 1),
    bindings: inOrder(
      ...[floats(rows * head), halves(keys * head), halves(keys * head), mask],
      ...[floats(1), floats(rows * head), words(0)],
    ),
  };
}

export const GGML_KERNELS = {
  soft_max: {
    flags: PLAIN,
    job: () => ({
      groups: [4, 1, 1],
      spec: { 0: 64 },
      push: words(100, 3, 100, 3, 1, 1, 1, 100, 300, 300, ONE, 0, ONE, ONE, 1, 3, 0),
      bindings: inOrder(floats(300), floats(300), floats(1), floats(300)),
    }),
  },
  group_norm: {
    flags: PLAIN,
    job: () => ({
      groups: [2, 1, 1],
      push: words(700, 0, ONE, 0, 0, 0),
      bindings: inOrder(floats(1400), floats(1400)),
    }),
  },
  argsort: {
    flags: PLAIN,
    job: () => ({
      groups: [1, 2, 1],
      spec: { 0: 64, 1: 6 },
      push: words(50, 64, 6, 2, 0, 0, 0, 0, 0),
      bindings: { '0.0': floats(100), 0.2: new Int32Array(100) },
    }),
  },
  argmax: {
    flags: macros(`${F32} A_TYPE=float D_TYPE=int`),
    job: () => ({
      groups: [3, 1, 1],
      spec: { 0: 64 },
      push: words(50, 2, 0, 0, 0, 0),
      bindings: inOrder(floats(100), new Int32Array(2)),
    }),
  },
  cumsum: {
    flags: PLAIN,
    job: (subgroupSize) => ({
      groups: [2, 1, 1],
      spec: { 0: 64, 1: subgroupSize, 2: 2 },
      push: words(201, 2, 1, 201, 402, 402, 201, 402, 402, ONE, 0, 1, 1, 1, 1),
      bindings: inOrder(floats(402), floats(402)),
    }),
  },
  mul_mat_vec_q4_k: {
    flags: macros(`${F32} B_TYPEV2=vec2 B_TYPEV4=vec4 DATA_A_Q4_K=1 D_TYPE=float`),
    job: () => ({
      groups: [4, 1, 1],
      spec: { 0: 32, 1: 2, 2: 1 },
      push: words(768, 768, 768, 5, 5 * 768, 768, 5, 0, 0, 1, 1, 1, 1),
      bindings: inOrder(halves(5 * 3 * 72), floats(768), floats(5), floats(1), floats(1)),
    }),
  },
  mul_mm: {
    flags: macros(TILED),
    job: () => product(37, 35, 41, { 0: 64, 1: 32, 2: 32, 4: 16, 5: 32, 6: 2, 7: 2, 8: 2, 9: 1, 10: 32, 11: 0 }),
  },
  mul_mm_cm1: {
    file: 'mul_mm.comp',
    flags: macros(`${TILED} COOPMAT=1`),
    job: (size) =>
      product(37, 35, 41, { 0: 2 * size, 1: 32, 2: 32, 4: 16, 5: 32, 6: 2, 7: 16, 8: 16, 9: 16, 10: size, 11: 0 }),
  },
  mul_mm_cm2: {
    flags: macros(`${PRODUCT} B_TYPE=float16_t LOAD_VEC_A=1 LOAD_VEC_B=1`),
    job: () => product(37, 35, 40, { 0: 64, 1: 32, 2: 32, 3: 16, 4: false, 5: 0 }, 35),
  },
  flash_attn: {
    flags: macros(`${F16} ACC_TYPEV4=vec4 DATA_A_IQ4_NL=1 D_TYPE=float D_TYPEV4=vec4 Q_TYPE=float`),
    job: attention,
  },
};
