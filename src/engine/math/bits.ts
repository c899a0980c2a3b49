// Integer operations that the IR lacks.
import { Code } from '../ir/codes.js';
import { isWide, Repr, type Value } from '../ir/nodes.js';
import type { Operations } from '../ir/operations.js';

export const bitsIn = ({ repr }: Value): number => (isWide(repr) ? 64 : 32);

/** From the low `width` bits. */
export function signExtend(b: Operations, value: Value, width: number): Value {
  return width >= 32 ? value : b.shr(b.shl(value, 32 - width), 32 - width);
}

export function truncate(b: Operations, value: Value, width: number): Value {
  return width >= 32 ? value : b.and(value, 2 ** width - 1);
}

export const signBitOf = (b: Operations, float: Value): Value => b.and(b.asInteger(float), -(2 ** (bitsIn(float) - 1)));

/** The magnitude must not be negative. */
export function copySign(b: Operations, magnitude: Value, sign: Value): Value {
  return b.bitcast(b.or(b.asInteger(magnitude), signBitOf(b, sign)), magnitude.repr);
}

export function splitWords(b: Operations, value: Value): Value[] {
  const bits = b.asInteger(value);
  if (bits.isConstant) return [b.i32(bits.literal), b.i32(bits.high)];
  return [b.convert(bits, Repr.I32), b.convert(b.shrU(bits, 32), Repr.I32)];
}

export function joinWords(b: Operations, low: Value, high: Value): Value {
  return b.or(b.convert(low, Repr.I64, false), b.shl(b.convert(high, Repr.I64, false), 32));
}

/** Ones below bit `count`, which may be the whole width. */
export function lowOnes(b: Operations, count: Value): Value {
  return b.select(b.ltU(count, bitsIn(count)), b.sub(b.shl(1, count), 1), -1);
}

export function reverseBits(b: Operations, value: Value): Value {
  let bits = value;
  for (let size = 1n; size < bitsIn(value); size *= 2n) {
    const ones = (2n ** 64n - 1n) / (2n ** size + 1n);
    const mask = value.repr === Repr.I64 ? b.bits64(Repr.I64, ones) : Number(BigInt.asIntN(32, ones));
    bits = b.or(b.and(b.shrU(bits, Number(size)), mask), b.shl(b.and(bits, mask), Number(size)));
  }
  return bits;
}

/** -1 for zero. */
export const highestBit = (b: Operations, value: Value): Value => b.sub(bitsIn(value) - 1, b.unary(Code.Clz, value));
export const lowestBit = (b: Operations, value: Value): Value => b.select(b.eq(value, 0), -1, b.unary(Code.Ctz, value));

/** The upper half of a product. Narrow operands must be extended. */
export function highProduct(b: Operations, x: Value, y: Value, width: number, isSigned: boolean): Value {
  if (width < 32) return b.shr(b.mul(x, y), width);
  if (width === 32) return splitWords(b, b.mul(b.convert(x, Repr.I64, isSigned), b.convert(y, Repr.I64, isSigned)))[1];
  const low = (value: Value): Value => b.and(value, 0xffff_ffff);
  const high = (value: Value): Value => b.shrU(value, 32);
  const first = b.add(b.mul(high(x), low(y)), high(b.mul(low(x), low(y))));
  const second = b.add(b.mul(low(x), high(y)), low(first));
  const unsigned = b.add(b.add(b.mul(high(x), high(y)), high(first)), high(second));
  return isSigned ? b.sub(b.sub(unsigned, b.and(b.shr(x, 63), y)), b.and(b.shr(y, 63), x)) : unsigned;
}

/** Narrow operands must be extended, and so is the result. */
export function addSaturating(b: Operations, x: Value, y: Value, width: number, isSigned: boolean): Value {
  const sum = b.add(x, y);
  if (width < 32)
    return isSigned ? b.clamp(sum, -(2 ** (width - 1)), 2 ** (width - 1) - 1) : b.minU(sum, 2 ** width - 1);
  if (!isSigned) return b.select(b.ltU(sum, x), -1, sum);
  const overflows = b.lt(b.and(b.xor(sum, x), b.xor(sum, y)), 0);
  return b.select(overflows, b.xor(b.shr(sum, width - 1), -(2 ** (width - 1))), sum);
}
