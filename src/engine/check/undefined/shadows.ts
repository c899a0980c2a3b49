// The shadow of a pure operation's result, from those of its operands.
//
// Most operations are strict: if any bit of an operand is undefined, the whole result is. Those with which kernels pack
// and mask integers are followed bit by bit, as Memcheck does. A float is undefined whole or not at all, and stays so
// when it is multiplied by zero, since it might be a NaN.
import { Code } from '../../ir/codes.js';
import { isFloat, Repr, type Value } from '../../ir/nodes.js';
import type { Operations } from '../../ir/operations.js';
import { onesUpTo } from '../../ir/simplify.js';

export interface Shadow {
  /** A bit for each source that it draws on. It is zero just where the whole value is defined. */
  readonly origin: Value;
  /** The undefined bits of an integer. Null stands for all that it can have, wherever the origin is not zero. */
  readonly bits: Value | null;
}

export const isInteger = (repr: Repr): boolean => repr === Repr.I32 || repr === Repr.I64;
export const whole = (origin: Value): Shadow => ({ origin, bits: null });

/** Forgets the origin where no bit is left undefined. */
export function partial(b: Operations, origin: Value, bits: Value): Shadow {
  return { origin: b.select(b.eq(bits, 0), 0, origin), bits };
}

/** The undefined bits of any value, as an integer of its size. */
export function bitsOf(b: Operations, { repr, most }: Value, { origin, bits }: Shadow): Value {
  const isWide = repr === Repr.I64 || repr === Repr.F64;
  const all = isWide ? b.bits(Repr.I64, -1, -1) : b.i32(repr === Repr.I32 ? onesUpTo(most) : -1);
  return bits ?? b.select(b.eq(origin, 0), 0, all);
}

const isClean = ({ origin }: Shadow): boolean => origin.is(0);

/** A carry can spoil every bit above an undefined one. */
const upwards = (b: Operations, bits: Value): Value => b.or(bits, b.neg(bits));

/** The bits that differ between the least and the greatest result, and those that were undefined already. */
function ofSum(b: Operations, code: Code, [x, y]: readonly Value[], [xBits, yBits]: readonly Value[]): Value {
  const [xLeast, xMost] = [b.and(x, b.not(xBits)), b.or(x, xBits)];
  const [yLeast, yMost] = [b.and(y, b.not(yBits)), b.or(y, yBits)];
  const [first, second] = code === Code.Add ? [yLeast, yMost] : [yMost, yLeast];
  return b.or(b.or(xBits, yBits), b.xor(b.binary(code, xLeast, first), b.binary(code, xMost, second)));
}

/** Undefined if the operation is strict. */
function undefinedBits(b: Operations, { code, repr, args }: Value, shadows: readonly Shadow[]): Value | undefined {
  const [x, y] = args;
  const bits = (): Value[] => args.map((arg, i) => bitsOf(b, arg, shadows[i]));
  const isAnyPartial = shadows.some(
    (shadow, i) => shadow.bits !== null || (!isClean(shadow) && args[i].most < 2 ** 31),
  );
  switch (code) {
    case Code.And:
    case Code.Or: {
      const [xBits, yBits] = bits();
      const passes = (value: Value): Value => (code === Code.And ? value : b.not(value));
      return b.or(b.and(xBits, b.or(yBits, passes(y))), b.and(yBits, passes(x)));
    }
    case Code.Xor:
      return bits().reduce(b.or);
    case Code.Add:
    case Code.Sub:
      return isAnyPartial ? ofSum(b, code, args, bits()) : undefined;
    case Code.Mul: {
      const [xBits, yBits] = bits();
      // Each factor moves the other's undefined bits up by its own trailing zeros, and a zero removes them.
      const moved = (own: Value, other: Value, otherBits: Value): Value => {
        const possible = b.or(other, otherBits);
        return b.mul(own, b.and(possible, b.neg(possible)));
      };
      return upwards(b, b.or(moved(xBits, y, yBits), moved(yBits, x, xBits)));
    }
    case Code.Shl:
    case Code.Shr:
    case Code.ShrU:
      return b.select(b.eq(shadows[1].origin, 0), b.binary(code, bitsOf(b, x, shadows[0]), y), -1);
    case Code.Convert:
    case Code.ConvertU:
      return isInteger(x.repr) ? b.convert(bits()[0], repr, code === Code.Convert) : undefined;
    default:
      return undefined;
  }
}

/** A value is wholly undefined if what led to it is. */
export function spoiltBy(b: Operations, { origin, bits }: Shadow, cause: Shadow): Shadow {
  return { origin: b.or(origin, cause.origin), bits: bits && b.select(b.eq(cause.origin, 0), bits, -1) };
}

function ofSelect(
  b: Operations,
  { args: [condition, x, y] }: Value,
  [chooser, first, second]: readonly Shadow[],
): Shadow {
  const origin = b.select(condition, first.origin, second.origin);
  const bits = first.bits || second.bits ? b.select(condition, bitsOf(b, x, first), bitsOf(b, y, second)) : null;
  return spoiltBy(b, { origin, bits }, chooser);
}

/** Where the result is known whatever the undefined bits are, if the operation has such a case. */
function isDecided(b: Operations, { code, repr, args }: Value, shadows: readonly Shadow[]): Value | undefined {
  const [x, y] = args;
  if (repr === Repr.Bool && (code === Code.And || code === Code.Or))
    return args.map((arg, i) => b.and(b.eq(shadows[i].origin, 0), code === Code.Or ? arg : b.not(arg))).reduce(b.or);
  if ((code !== Code.Eq && code !== Code.Ne) || shadows.every(({ bits }) => bits === null)) return undefined;
  return b.ne(b.and(b.xor(x, y), b.not(b.or(bitsOf(b, x, shadows[0]), bitsOf(b, y, shadows[1])))), 0);
}

export function shadowOfPure(b: Operations, value: Value, shadows: readonly Shadow[]): Shadow {
  const { code, repr, args } = value;
  if (code === Code.Copy) return shadows[0];
  if (code === Code.Select) return ofSelect(b, value, shadows);
  if (code === Code.Chosen) return spoiltBy(b, shadows[0], shadows[1]);
  const origin = shadows.map((shadow) => shadow.origin).reduce(b.or);
  if (isFloat(args[0].repr) || shadows.every(isClean)) return whole(origin);
  const bits = isInteger(repr) ? undefinedBits(b, value, shadows) : undefined;
  if (bits) return partial(b, origin, bits);
  const decided = isDecided(b, value, shadows);
  return whole(decided ? b.select(decided, 0, origin) : origin);
}
