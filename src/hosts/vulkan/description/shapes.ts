// The products of cooperative matrices and vectors that the device offers. The engine can do any, so these are the ones
// that GPUs have, and that programs therefore have kernels for. Formats have the names that `reflect` gives them.
import type { FlexibleMatrixShape, MatrixShape } from '../../../job/profiles/matrices.js';
import { Vk } from '../generated/api.js';

/** A cooperative vector times a matrix, plus a bias. */
export interface VectorShape {
  readonly input: string;
  readonly inputInterpretation: string;
  readonly matrixInterpretation: string;
  readonly biasInterpretation: string;
  readonly result: string;
  readonly transpose: boolean;
}

// biome-ignore format: a table
export const COMPONENT_TYPES: Readonly<Record<string, number>> = {
  f16: Vk.COMPONENT_TYPE_FLOAT16_KHR, f32: Vk.COMPONENT_TYPE_FLOAT32_KHR, f64: Vk.COMPONENT_TYPE_FLOAT64_KHR,
  bf16: Vk.COMPONENT_TYPE_BFLOAT16_KHR, e4m3: Vk.COMPONENT_TYPE_FLOAT8_E4M3_EXT, e5m2: Vk.COMPONENT_TYPE_FLOAT8_E5M2_EXT,
  i8: Vk.COMPONENT_TYPE_SINT8_KHR, i16: Vk.COMPONENT_TYPE_SINT16_KHR, i32: Vk.COMPONENT_TYPE_SINT32_KHR, i64: Vk.COMPONENT_TYPE_SINT64_KHR,
  u8: Vk.COMPONENT_TYPE_UINT8_KHR, u16: Vk.COMPONENT_TYPE_UINT16_KHR, u32: Vk.COMPONENT_TYPE_UINT32_KHR, u64: Vk.COMPONENT_TYPE_UINT64_KHR,
  i8_packed: Vk.COMPONENT_TYPE_SINT8_PACKED_NV, u8_packed: Vk.COMPONENT_TYPE_UINT8_PACKED_NV,
};

export const SCOPES: Readonly<Record<string, number>> = {
  subgroup: Vk.SCOPE_SUBGROUP_KHR,
  workgroup: Vk.SCOPE_WORKGROUP_KHR,
};

const MATRIX_PRODUCTS: readonly (readonly [factors: string, sums: string, k: number])[] = [
  ['f16', 'f16', 16],
  ['f16', 'f32', 16],
  ['bf16', 'f32', 16],
  ['i8', 'i32', 32],
  ['u8', 'u32', 32],
  ['e4m3', 'f16', 32],
  ['e4m3', 'f32', 32],
  ['e5m2', 'f16', 32],
  ['e5m2', 'f32', 32],
];

const productsOf = (m: number, n: number, scope: string): MatrixShape[] =>
  MATRIX_PRODUCTS.map(([a, c, k]) => ({ m, n, k, a, b: a, c, result: c, saturating: false, scope }));

export const MATRIX_SHAPES: readonly MatrixShape[] = [
  ...productsOf(16, 16, 'subgroup'),
  ...productsOf(16, 8, 'subgroup'),
];

export const FLEXIBLE_MATRIX_SHAPES: readonly FlexibleMatrixShape[] = [0, 32, 64, 128, 256].flatMap((invocations) =>
  productsOf(16, 16, invocations === 0 ? 'subgroup' : 'workgroup').map((shape) => ({ ...shape, invocations })),
);

const VECTOR_PRODUCTS: readonly (readonly [input: string, readAs: string, matrix: string, sums: string])[] = [
  ['f16', 'f16', 'f16', 'f16'],
  ['f16', 'e4m3', 'e4m3', 'f16'],
  ['f16', 'e5m2', 'e5m2', 'f16'],
  ['f32', 'f32', 'f32', 'f32'],
  ['i8', 'i8', 'i8', 'i32'],
  ['f32', 'i8', 'i8', 'i32'],
  ['u32', 'i8_packed', 'i8', 'i32'],
  ['u8', 'u8', 'u8', 'u32'],
  ['u32', 'u8_packed', 'u8', 'u32'],
];

export const VECTOR_SHAPES: readonly VectorShape[] = VECTOR_PRODUCTS.map(([input, readAs, matrix, sums]) => ({
  input,
  inputInterpretation: readAs,
  matrixInterpretation: matrix,
  biasInterpretation: sums,
  result: sums,
  transpose: true,
}));
