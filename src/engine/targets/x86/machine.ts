// What x86-64 lacks, built from what it has.
import { Code, isDivision, isShift } from '../../ir/codes.js';
import { isFloat, Repr, type Value } from '../../ir/nodes.js';
import { expandDivision } from '../../legalise/division.js';
import type { Machine, MachineBuilder } from '../../legalise/machine.js';
import { highProduct } from '../../math/bits.js';

/** The processor gives the least integer for whatever does not fit, where the IR saturates and makes NaN zero. */
function floatToInteger(b: MachineBuilder, x: Value, repr: Repr, isSigned: boolean): Value {
  const half = repr === Repr.I64 ? 2 ** 63 : 2 ** 31;
  const inRange = (value: Value): Value => b.pure(Code.ConvertInRange, repr, [value]);
  const least = b.number(repr, -half);
  if (isSigned) return b.select(b.le(half, x), b.not(least), b.select(b.eq(x, x), inRange(x), 0));
  const upper = b.select(b.le(2 * half, x), -1, b.xor(inRange(b.sub(x, half)), least));
  return b.select(b.le(half, x), upper, inRange(b.max(0, x)));
}

function unsignedToFloat(b: MachineBuilder, x: Value, repr: Repr): Value {
  const signed = (value: Value): Value => b.pure(Code.Convert, repr, [value]);
  if (x.repr === Repr.I32 && x.isVector && repr === Repr.F32)
    return b.mulAdd(signed(b.shrU(x, 16)), b.number(repr, 65_536), signed(b.and(x, 0xffff)));
  if (x.repr === Repr.I32) return signed(b.pure(Code.ConvertU, Repr.I64, [x]));
  // The bit that is shifted out is kept in the lowest, so that the rounding sees it.
  const halved = signed(b.or(b.shrU(x, 1), b.and(x, 1)));
  return b.select(b.lt(x, 0), b.add(halved, halved), signed(x));
}

function signedQuotient(b: MachineBuilder, x: Value, y: Value): Value {
  const sign = b.shr(b.xor(x, y), 31);
  return b.sub(b.xor(b.binary(Code.DivU, b.abs(x), b.abs(y)), sign), sign);
}

function expandOnVectors(b: MachineBuilder, code: Code, repr: Repr, [x, y]: readonly Value[]): Value | undefined {
  if (code === Code.Div && repr === Repr.I32) return signedQuotient(b, x, y);
  // A shift by a vector gives zero from 32 on, and does not wrap.
  const isCountReady = (y?.isConstant && !y.isVector) || (y?.isVector && y.most < 32);
  if (!isShift(code) || repr !== Repr.I32 || isCountReady) return undefined;
  return b.binary(code, x, y.isConstant ? b.lane(y, 0) : b.splat(y.most < 32 ? y : b.and(y, 31)));
}

function expand(b: MachineBuilder, code: Code, repr: Repr, args: readonly Value[]): Value | undefined {
  const [x, y, z] = args;
  const isVector = args.some((arg) => arg.isVector);
  if (code === Code.Convert || code === Code.ConvertU) {
    if (isFloat(x.repr) === isFloat(repr)) return undefined;
    if (isFloat(x.repr)) return floatToInteger(b, x, repr, code === Code.Convert);
    return code === Code.ConvertU ? unsignedToFloat(b, x, repr) : undefined;
  }
  // Encoding rounds by itself.
  if (code === Code.EncodeHalf && x.code === Code.RoundHalf && !b.isMutable(x.args[0])) return b.encodeHalf(x.args[0]);
  const quotient = isDivision(code) ? expandDivision(b, code, args) : undefined;
  if (quotient || isVector) return quotient ?? expandOnVectors(b, code, repr, args);
  if (code === Code.MulHighU) return highProduct(b, x, y, 32, false);
  return code === Code.Select && isFloat(repr)
    ? b.bitcast(b.select(x, b.asInteger(y), b.asInteger(z)), repr)
    : undefined;
}

const hasVectorForm = (code: Code): boolean => code !== Code.Clz && code !== Code.Ctz && code !== Code.Popcount;

export function machineFor(hasAvx512: boolean): Machine {
  return {
    registersFor: (lanes) => (hasAvx512 ? 32 : 16 / Math.ceil(lanes / 8)),
    loadsHalves: true,
    prefetches: true,
    scattersQuickly: true,
    expand,
    hasVectorForm,
  };
}
