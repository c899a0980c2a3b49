// The meaning of SPIR-V's component-wise instructions on one component. Where SPIR-V leaves a result undefined,
// it is the engine's, so that a value does not depend on when it is worked out.
import { decodeFloat, encodeFloat } from '../base/numeric/float.js';
import { type NumberFormat, NumberKind, type Scalar } from '../base/numeric/formats.js';
import { convertScalar, wrap } from '../base/numeric/scalar.js';
import { Op } from './generated/enums.js';

type Outcome<T> = T | boolean | undefined;

/** As `x - y * trunc(x / y)` would, it gives NaN for an infinite divisor and never -0. */
const remainderOf = (x: number, y: number): number => (Number.isFinite(y) ? (x % y) + 0 : Number.NaN);

function floorMod(x: number, y: number): number {
  const remainder = remainderOf(x, y);
  return remainder !== 0 && remainder < 0 !== y < 0 ? remainder + y : remainder;
}

function onFloats(opcode: Op, x: number, y: number): Outcome<number> {
  // biome-ignore format: a table
  switch (opcode) {
    case Op.FNegate: return -x;
    case Op.FAdd: return x + y;
    case Op.FSub: return x - y;
    case Op.FMul: return x * y;
    case Op.FDiv: return x / y;
    case Op.FRem: return remainderOf(x, y);
    case Op.FMod: return floorMod(x, y);
    case Op.FOrdEqual: return x === y;
    case Op.FUnordNotEqual: return x !== y;
    case Op.FOrdLessThan: return x < y;
    case Op.FOrdGreaterThan: return x > y;
    case Op.FOrdLessThanEqual: return x <= y;
    case Op.FOrdGreaterThanEqual: return x >= y;
    case Op.IsNan: return Number.isNaN(x);
    case Op.IsInf: return Math.abs(x) === Number.POSITIVE_INFINITY;
    default: return undefined;
  }
}

function onIntegers(opcode: Op, width: number, x: bigint, y: bigint): Outcome<bigint> {
  const signed = (value: bigint): bigint => BigInt.asIntN(width, value);
  const unsigned = (value: bigint): bigint => BigInt.asUintN(width, value);
  const shift = (): bigint => y & BigInt(width - 1);
  const divisor = y === 0n ? 1n : y;
  const bits = (): string[] => [...unsigned(x).toString(2).padStart(width, '0')];
  // biome-ignore format: a table
  switch (opcode) {
    case Op.SNegate: return -x;
    case Op.IAdd: return x + y;
    case Op.ISub: return x - y;
    case Op.IMul: return x * y;
    case Op.UDiv: return unsigned(x) / unsigned(divisor);
    case Op.SDiv: return signed(x) / signed(divisor);
    case Op.UMod: return unsigned(x) % unsigned(divisor);
    case Op.SRem: return signed(x) % signed(divisor);
    case Op.SMod: return ((signed(x) % signed(divisor)) + signed(divisor)) % signed(divisor);
    case Op.ShiftLeftLogical: return x << shift();
    case Op.ShiftRightLogical: return unsigned(x) >> shift();
    case Op.ShiftRightArithmetic: return signed(x) >> shift();
    case Op.Not: return ~x;
    case Op.LogicalNot: return x === 0n;
    case Op.BitwiseAnd: case Op.LogicalAnd: return x & y;
    case Op.BitwiseOr: case Op.LogicalOr: return x | y;
    case Op.BitwiseXor: case Op.LogicalNotEqual: return x ^ y;
    case Op.IEqual: case Op.LogicalEqual: return unsigned(x) === unsigned(y);
    case Op.INotEqual: return unsigned(x) !== unsigned(y);
    case Op.ULessThan: return unsigned(x) < unsigned(y);
    case Op.UGreaterThan: return unsigned(x) > unsigned(y);
    case Op.ULessThanEqual: return unsigned(x) <= unsigned(y);
    case Op.UGreaterThanEqual: return unsigned(x) >= unsigned(y);
    case Op.SLessThan: return signed(x) < signed(y);
    case Op.SGreaterThan: return signed(x) > signed(y);
    case Op.SLessThanEqual: return signed(x) <= signed(y);
    case Op.SGreaterThanEqual: return signed(x) >= signed(y);
    case Op.UConvert: return unsigned(x);
    case Op.SConvert: return signed(x);
    case Op.BitCount: return BigInt(bits().filter((bit) => bit === '1').length);
    case Op.BitReverse: return BigInt(`0b${bits().reverse().join('')}`);
    default: return undefined;
  }
}

/** The result of a unary or binary instruction whose first operand has format `from`, or undefined for any other. */
export function evaluate(opcode: Op, to: NumberFormat, from: NumberFormat, x: Scalar, y: Scalar): Scalar | undefined {
  switch (opcode) {
    case Op.FConvert:
    case Op.ConvertFToS:
    case Op.ConvertFToU:
    case Op.ConvertSToF:
    case Op.ConvertUToF:
      return convertScalar(from, to, x);
  }
  if (from.kind === NumberKind.Float) {
    const outcome = onFloats(opcode, decodeFloat(from, x), decodeFloat(from, y));
    if (outcome === undefined) return undefined;
    return typeof outcome === 'boolean' ? Number(outcome) : encodeFloat(to, outcome);
  }
  const outcome = onIntegers(opcode, from.width, BigInt(x), BigInt(y));
  if (outcome === undefined) return undefined;
  return typeof outcome === 'boolean' ? Number(outcome) : wrap(to, outcome);
}
