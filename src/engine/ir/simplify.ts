// Folds integer and boolean operations as they are built, and tracks how large a value can be. Together they remove
// most bounds checks on shared and local arrays.

import { Code, has, Trait } from './codes.js';
import { ANY_WORD, Repr, type Value } from './nodes.js';
import type { Operations } from './operations.js';

/** An operation on 32-bit integers or booleans, or undefined for one that is not folded. */
export function fold(code: Code, x: number, y: number): number | boolean | undefined {
  // biome-ignore format: a table
  switch (code) {
    case Code.Add: return x + y;
    case Code.Sub: return x - y;
    case Code.Mul: return Math.imul(x, y);
    case Code.Div: return Math.trunc(x / y);
    case Code.DivU: return Math.trunc((x >>> 0) / (y >>> 0));
    case Code.Rem: return x % y;
    case Code.RemU: return (x >>> 0) % (y >>> 0);
    case Code.And: return x & y;
    case Code.Or: return x | y;
    case Code.Xor: return x ^ y;
    case Code.Shl: return x << y;
    case Code.Shr: return x >> y;
    case Code.ShrU: return x >>> y;
    case Code.Eq: return x === y;
    case Code.Ne: return x !== y;
    case Code.Lt: return x < y;
    case Code.LtU: return x >>> 0 < y >>> 0;
    case Code.Le: return x <= y;
    case Code.LeU: return x >>> 0 <= y >>> 0;
    case Code.Min: return Math.min(x, y);
    case Code.Max: return Math.max(x, y);
    case Code.MinU: return Math.min(x >>> 0, y >>> 0);
    case Code.MaxU: return Math.max(x >>> 0, y >>> 0);
    default: return undefined;
  }
}

export const isPowerOfTwo = (value: number): boolean => value > 0 && (value & (value - 1)) === 0;
const unlessWrapped = (most: number): number => Math.min(most, ANY_WORD);
export const onesUpTo = (most: number): number => 2 ** (32 - Math.clz32(most)) - 1;
const isOffset = ({ code, args }: Value): boolean => code === Code.Add && args[1].isConstant;
const MOST_SIGNED = 0x7fff_ffff;

/** The greatest unsigned value of an operation on `I32`. */
export function upperBound(code: Code, [x, y, z]: readonly Value[]): number {
  // biome-ignore format: a table
  switch (code) {
    case Code.Add: return unlessWrapped(x.most + y.most);
    case Code.Mul: return unlessWrapped(x.most * y.most);
    case Code.Shl: return y.isConstant ? unlessWrapped(x.most * 2 ** (y.literal & 31)) : ANY_WORD;
    case Code.ShrU: return y.isConstant ? x.most >>> y.literal : x.most;
    case Code.Copy: case Code.Splat: case Code.Lane: return x.most;
    case Code.EncodeHalf: return 0xffff;
    case Code.DivU: return y.isConstant ? Math.floor(x.most / y.most) : x.most;
    case Code.RemU: return Math.min(x.most, y.most - 1);
    case Code.And: case Code.MinU: return Math.min(x.most, y.most);
    case Code.Or: case Code.Xor: return onesUpTo(Math.max(x.most, y.most));
    case Code.MaxU: return Math.max(x.most, y.most);
    case Code.Select: return Math.max(y.most, z.most);
    case Code.Clz: case Code.Ctz: case Code.Popcount: return 32;
    default: return ANY_WORD;
  }
}

/** Constants move to the outside of sums, where an address can take them as its offset. */
function withConstant(b: Operations, code: Code, x: Value, y: Value): Value | undefined {
  const { literal, most } = y;
  const shift = 31 - Math.clz32(most);
  // biome-ignore format: a table
  switch (code) {
    case Code.Add: return literal === 0 ? x : isOffset(x) ? b.add(x.args[0], x.args[1].literal + literal) : undefined;
    case Code.Sub: return b.add(x, -literal);
    case Code.Mul:
      if (isPowerOfTwo(literal)) return b.shl(x, shift);
      return literal === 0 ? y : isOffset(x) ? b.add(b.mul(x.args[0], y), b.mul(x.args[1], y)) : undefined;
    case Code.Shl: return literal === 0 ? x : isOffset(x) ? b.add(b.shl(x.args[0], y), b.shl(x.args[1], y)) : undefined;
    case Code.ShrU: return literal === 0 ? x : x.most >>> literal === 0 ? b.i32(0) : undefined;
    case Code.DivU: return isPowerOfTwo(literal) ? b.shrU(x, shift) : x.most < most ? b.i32(0) : undefined;
    case Code.RemU: return x.most < most ? x : isPowerOfTwo(literal) ? b.and(x, literal - 1) : undefined;
    case Code.And: return (onesUpTo(x.most) & literal) === 0 ? b.i32(0) : (onesUpTo(x.most) & ~literal) === 0 ? x : undefined;
    case Code.Or: case Code.Xor: case Code.Shr: return literal === 0 ? x : undefined;
    case Code.MinU: return x.most <= most ? x : undefined;
    case Code.LtU: return x.most < most ? b.bool(true) : most === 0 ? b.bool(false) : undefined;
    case Code.LeU: return x.most <= most ? b.bool(true) : undefined;
    default: return undefined;
  }
}

const UNSIGNED_TWINS: Partial<Record<Code, Code>> = {
  [Code.Div]: Code.DivU,
  [Code.Rem]: Code.RemU,
  [Code.Shr]: Code.ShrU,
};

function onIntegers(b: Operations, code: Code, x: Value, y: Value): Value | undefined {
  const twin = UNSIGNED_TWINS[code];
  if (twin && x.most <= MOST_SIGNED && y.most <= MOST_SIGNED) return b.binary(twin, x, y);
  if (y.isConstant) return withConstant(b, code, x, y);
  if (x.isConstant && code === Code.LeU && y.most < x.most) return b.bool(false);
  if (code !== Code.Add) return undefined;
  if (isOffset(x)) return b.add(b.add(x.args[0], y), x.args[1]);
  return isOffset(y) ? b.add(b.add(x, y.args[0]), y.args[1]) : undefined;
}

/** A simpler value for an operation on two scalars, if there is one. */
export function simplify(b: Operations, code: Code, x: Value, y: Value): Value | undefined {
  if (x.repr !== Repr.I32 && x.repr !== Repr.Bool) return undefined;
  if (x.isConstant && y.isConstant) {
    const result = fold(code, x.literal, y.literal);
    if (result !== undefined) return typeof result === 'boolean' ? b.bool(result) : b.bits(x.repr, result);
  }
  if (x.isConstant && has(code, Trait.Commutes)) return b.binary(code, y, x);
  if (x.repr === Repr.I32) return onIntegers(b, code, x, y);
  if (code === Code.And) return y.is(0) ? y : y.is(1) || x === y ? x : undefined;
  if (code === Code.Or) return y.is(1) ? y : y.is(0) || x === y ? x : undefined;
  return undefined;
}
