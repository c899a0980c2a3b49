// Constant folding of GLSL.std.450. The work is done in double precision and rounded once. Where a result is
// undefined, it is the engine's.

import { decodeFloat, encodeFloat, exponentOf, roundHalfEven } from '../../base/numeric/float.js';
import { F16, type NumberFormat, NumberKind, type Scalar } from '../../base/numeric/formats.js';
import { reinterpret, wrap } from '../../base/numeric/scalar.js';
import { GlslStd } from '../generated/enums.js';
import { decoded, encoded, type Numbers, type NumericType } from './numbers.js';

// GLSL's definitions, which differ from JavaScript's for NaN and -0.
const least = (x: number, y: number): number => [x, y][Number(y < x)];
const greatest = (x: number, y: number): number => [x, y][Number(x < y)];
const clamp = (x: number, low: number, high: number): number => least(greatest(x, low), high);

/** In three steps, since the power alone may overflow where the product does not. */
function ldexp(x: number, exponent: number): number {
  const total = clamp(exponent, -3000, 3000);
  const third = Math.trunc(total / 3);
  return x * 2 ** third * 2 ** third * 2 ** (total - 2 * third);
}

function onFloats(instruction: GlslStd, x: number, y: number, z: number): number | null {
  // biome-ignore format: a table
  switch (instruction) {
    case GlslStd.Round: case GlslStd.RoundEven: return Math.sign(x) * roundHalfEven(Math.abs(x));
    case GlslStd.Trunc: return Math.trunc(x);
    case GlslStd.FAbs: return Math.abs(x);
    case GlslStd.FSign: return Math.sign(x) || 0;
    case GlslStd.Floor: return Math.floor(x);
    case GlslStd.Ceil: return Math.ceil(x);
    case GlslStd.Fract: return x - Math.floor(x);
    case GlslStd.Radians: return x * (Math.PI / 180);
    case GlslStd.Degrees: return x * (180 / Math.PI);
    case GlslStd.Sin: return Math.sin(x);
    case GlslStd.Cos: return Math.cos(x);
    case GlslStd.Tan: return Math.tan(x);
    case GlslStd.Asin: return Math.asin(x);
    case GlslStd.Acos: return Math.acos(x);
    case GlslStd.Atan: return Math.atan(x);
    case GlslStd.Sinh: return Math.sinh(x);
    case GlslStd.Cosh: return Math.cosh(x);
    case GlslStd.Tanh: return Math.tanh(x);
    case GlslStd.Asinh: return Math.asinh(x);
    case GlslStd.Acosh: return Math.acosh(x);
    case GlslStd.Atanh: return Math.atanh(x);
    case GlslStd.Atan2: return Math.atan2(x, y);
    case GlslStd.Pow: return x < 0 && y !== 0 ? Number.NaN : Math.abs(x) ** y;
    case GlslStd.Exp: return Math.exp(x);
    case GlslStd.Log: return Math.log(x);
    case GlslStd.Exp2: return 2 ** x;
    case GlslStd.Log2: return Math.log2(x);
    case GlslStd.Sqrt: return Math.sqrt(x);
    case GlslStd.InverseSqrt: return 1 / Math.sqrt(x);
    case GlslStd.FMin: return least(x, y);
    case GlslStd.FMax: return greatest(x, y);
    case GlslStd.FClamp: return clamp(x, y, z);
    case GlslStd.FMix: return x * (1 - z) + y * z;
    case GlslStd.Step: return y < x ? 0 : 1;
    case GlslStd.SmoothStep: { const t = clamp((z - x) / (y - x), 0, 1); return t * t * (3 - 2 * t); }
    case GlslStd.Fma: return x * y + z;
    case GlslStd.Ldexp: return ldexp(x, y);
    default: return null;
  }
}

function onIntegers(instruction: GlslStd, x: bigint, y: bigint, z: bigint): bigint | null {
  const highestBit = (value: bigint): bigint => (value === 0n ? -1n : BigInt(value.toString(2).length - 1));
  // biome-ignore format: a table
  switch (instruction) {
    case GlslStd.SAbs: return x < 0n ? -x : x;
    case GlslStd.SSign: return x < 0n ? -1n : x > 0n ? 1n : 0n;
    case GlslStd.SMin: case GlslStd.UMin: return y < x ? y : x;
    case GlslStd.SMax: case GlslStd.UMax: return x < y ? y : x;
    case GlslStd.SClamp: case GlslStd.UClamp: { const raised = x < y ? y : x; return raised > z ? z : raised; }
    case GlslStd.FindILsb: return highestBit(x & -x);
    case GlslStd.FindSMsb: case GlslStd.FindUMsb: return highestBit(x < 0n ? ~x : x);
    default: return null;
  }
}

const dot = (a: number[], b: number[]): number => a.reduce((sum, x, i) => sum + x * b[i], 0);

/** The square matrix without the row and the column of component `at`. */
function minor(matrix: number[], at: number): number[] {
  const size = Math.sqrt(matrix.length);
  return matrix.filter((_, i) => i % size !== at % size && Math.floor(i / size) !== Math.floor(at / size));
}

function cofactor(matrix: number[], column: number, row: number): number {
  return (-1) ** (column + row) * determinant(minor(matrix, column * Math.sqrt(matrix.length) + row));
}

function determinant(matrix: number[]): number {
  if (matrix.length === 1) return matrix[0];
  return matrix.slice(0, Math.sqrt(matrix.length)).reduce((sum, x, row) => sum + x * cofactor(matrix, 0, row), 0);
}

function onVectors(instruction: GlslStd, [a, b, c]: number[][]): number[] | null {
  switch (instruction) {
    case GlslStd.Length:
      return [Math.hypot(...a)];
    case GlslStd.Distance:
      return [Math.hypot(...a.map((x, i) => x - b[i]))];
    case GlslStd.Normalize:
      return a.map((x) => x / Math.hypot(...a));
    case GlslStd.Cross:
      return a.map((_, i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
    case GlslStd.FaceForward:
      return dot(c, b) < 0 ? a : a.map((x) => -x);
    case GlslStd.Reflect:
      return a.map((x, i) => x - 2 * dot(b, a) * b[i]);
    case GlslStd.Refract: {
      const k = 1 - c[0] * c[0] * (1 - dot(b, a) ** 2);
      return a.map((x, i) => (k < 0 ? 0 : c[0] * x - (c[0] * dot(b, a) + Math.sqrt(k)) * b[i]));
    }
    case GlslStd.Determinant:
      return [determinant(a)];
    case GlslStd.MatrixInverse: {
      const size = Math.sqrt(a.length);
      return a.map((_, at) => cofactor(a, at % size, Math.floor(at / size)) / determinant(a));
    }
    default:
      return null;
  }
}

/** How one lane of a packed word holds a float. */
interface Lane {
  encode(value: number): number;
  decode(bits: number): number;
}

function normalised(width: number, signed: boolean): Lane {
  const scale = 2 ** (signed ? width - 1 : width) - 1;
  return {
    encode: (value) => Math.sign(value) * roundHalfEven(Math.abs(clamp(value, signed ? -1 : 0, 1)) * scale),
    decode: (bits) => Math.max((signed ? (bits << (32 - width)) >> (32 - width) : bits) / scale, -1),
  };
}

function laneOf(instruction: GlslStd): Lane | null {
  // biome-ignore format: a table
  switch (instruction) {
    case GlslStd.PackSnorm4x8: case GlslStd.UnpackSnorm4x8: return normalised(8, true);
    case GlslStd.PackUnorm4x8: case GlslStd.UnpackUnorm4x8: return normalised(8, false);
    case GlslStd.PackSnorm2x16: case GlslStd.UnpackSnorm2x16: return normalised(16, true);
    case GlslStd.PackUnorm2x16: case GlslStd.UnpackUnorm2x16: return normalised(16, false);
    case GlslStd.PackHalf2x16: case GlslStd.UnpackHalf2x16:
      return { encode: (value) => Number(encodeFloat(F16, value)), decode: (bits) => decodeFloat(F16, bits) };
    default: return null;
  }
}

function packed(lane: Lane, { format, length }: NumericType, operand: Numbers): Scalar[] {
  const width = 32 / Math.max(length, operand.length);
  const mask = 2 ** width - 1;
  if (length === 1)
    return [decoded(operand).reduce((word, x, i) => word | ((lane.encode(x) & mask) << (i * width)), 0) >>> 0];
  const word = Number(operand.components[0]);
  const values = Array.from({ length }, (_, i) => lane.decode((word >>> (i * width)) & mask));
  return encoded(format, values);
}

function foldIntegers(instruction: GlslStd, format: NumberFormat, operands: readonly Numbers[]): Scalar[] | null {
  const [a, b = a, c = a] = operands.map(({ components }) => components);
  const results = a.map((x, i) => onIntegers(instruction, BigInt(x), BigInt(b[i]), BigInt(c[i])));
  return results.every((result) => result !== null) ? results.map((result) => wrap(format, result)) : null;
}

function frexp(x: number): [number, number] {
  const exponent = x === 0 || !Number.isFinite(x) ? 0 : exponentOf(Math.abs(x)) + 1;
  // In two steps, since the power alone may overflow.
  return [x * 2 ** -(exponent >> 1) * 2 ** ((exponent >> 1) - exponent), exponent];
}

/** The two members of the result of `FrexpStruct` or `ModfStruct`. */
export function splitFloats(instruction: GlslStd, values: readonly number[]): number[][] {
  const modf = (x: number): number[] => [Math.abs(x) === Infinity ? 0 * Math.sign(x) : x % 1, Math.trunc(x)];
  const pairs = values.map(instruction === GlslStd.FrexpStruct ? frexp : modf);
  return [pairs.map(([first]) => first), pairs.map(([, second]) => second)];
}

function foldFloats(instruction: GlslStd, type: NumericType, operands: readonly Numbers[]): Scalar[] | null {
  const inputs = operands.map(decoded);
  const [a, b = a, c = a] = inputs;
  const results = onVectors(instruction, inputs) ?? a.map((x, i) => onFloats(instruction, x, b[i], c[i]));
  const isWhole = results.length === type.count;
  return isWhole && results.every((result) => result !== null) ? encoded(type.format, results) : null;
}

/** The components of the result, or null where that is left to the device. */
export function foldStd450(instruction: GlslStd, type: NumericType, operands: readonly Numbers[]): Scalar[] | null {
  const [x] = operands;
  if (instruction === GlslStd.PackDouble2x32 || instruction === GlslStd.UnpackDouble2x32)
    return reinterpret(x.format, type.format, x.components);
  const lane = laneOf(instruction);
  if (lane) return packed(lane, type, x);
  if (type.format.kind === NumberKind.Float) return foldFloats(instruction, type, operands);
  return x.format.kind === NumberKind.Float ? null : foldIntegers(instruction, type.format, operands);
}
