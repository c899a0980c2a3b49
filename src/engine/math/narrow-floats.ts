// The floats of fewer than 32 bits, as operations on their exact `F32` values. The format's row drives everything.
import { decodeFloat, encodeFloat, exponentOf } from '../../base/numeric/float.js';
import { BF16, MXINT8, type NumberFormat, TopCodes, UE8M0 } from '../../base/numeric/formats.js';
import { FPRoundingMode } from '../../spirv/generated/enums.js';
import { Code } from '../ir/codes.js';
import { Repr, type Value } from '../ir/nodes.js';
import type { Operations } from '../ir/operations.js';
import { copySign, signExtend } from './bits.js';

const EXPONENT_BITS = 0x7f80_0000;
const QUIET_BIT = 0x40_0000;
const MXINT8_STEPS = 64;
/** The bits of 2^-127, the least ue8m0. */
const LEAST_SCALE = 0x40_0000;

const float = (b: Operations, bits: Value): Value => b.bitcast(bits, Repr.F32);
const powerBits = (exponent: number): number => (exponent + 127) << 23;
const largestOf = (format: NumberFormat): number => decodeFloat(format, encodeFloat(format, Infinity, true));

export function decodeNarrow(b: Operations, format: NumberFormat, bits: Value): Value {
  const { width, fractionBits, minExponent, top } = format;
  if (format === BF16) return float(b, b.shl(bits, 16));
  if (format === MXINT8) return b.mul(b.convert(signExtend(b, bits, 8), Repr.F32), 1 / MXINT8_STEPS);
  if (format === UE8M0) return b.select(b.eq(bits, 0xff), NaN, float(b, b.max(b.shl(bits, 23), LEAST_SCALE)));
  const signBit = 1 << (width - 1);
  const code = b.and(bits, signBit - 1);
  let normal = b.add(b.shl(code, 23 - fractionBits), powerBits(minExponent - 1));
  if (top !== TopCodes.Finite) {
    const lastFinite = signBit - (top === TopCodes.Ieee ? 1 << fractionBits : 1) - 1;
    normal = b.or(normal, b.select(b.lt(lastFinite, code), EXPONENT_BITS, 0));
  }
  // Read as normal, a subnormal is half way from its value to the least normal. Arithmetic on subnormals would be slow.
  const guess = float(b, normal);
  const magnitude = b.min(guess, b.sub(b.add(guess, guess), 2 ** minExponent));
  return float(b, b.or(b.asInteger(magnitude), b.shl(b.xor(bits, code), 32 - width)));
}

/** As `decodeNarrow` of an f16, in fewer steps. Like a processor's own conversion, it makes a signalling NaN quiet. */
export function decodeHalf(b: Operations, bits: Value): Value {
  // With its three upper bits set, which hides the sign, the exponent is all ones just where the f16's is.
  const large = float(b, b.or(b.shl(bits, 13), 0x7000_0000));
  const magnitude = b.mul(b.min(large, b.sub(b.add(large, large), 2 ** 98)), 2 ** -112);
  return float(b, b.or(b.asInteger(magnitude), b.and(b.shl(bits, 16), 1 << 31)));
}

/** The value must be one that the format holds. */
export function encodeNarrow(b: Operations, format: NumberFormat, value: Value): Value {
  const { width, fractionBits, minExponent, top } = format;
  const bits = b.asInteger(value);
  if (format === BF16) return b.shrU(bits, 16);
  if (format === MXINT8) return b.and(b.convert(b.mul(value, MXINT8_STEPS), Repr.I32), 0xff);
  if (format === UE8M0) return b.and(b.shrU(bits, 23), 0xff);
  const signBit = 1 << (width - 1);
  const magnitude = b.abs(value);
  const shifted = b.shrU(
    b.asInteger(b.max(magnitude, b.mul(b.add(magnitude, 2 ** minExponent), 0.5))),
    23 - fractionBits,
  );
  const code = b.sub(shifted, powerBits(minExponent - 1) >> (23 - fractionBits));
  // Infinity and NaN keep their low bits, which are an exponent of all ones and the payload.
  const special =
    top === TopCodes.Ieee ? b.max(b.and(shifted, signBit - 1), signBit - (1 << fractionBits)) : signBit - 1;
  const limited = top === TopCodes.Ieee ? b.select(b.lt(code, signBit), code, special) : b.min(code, special);
  return b.or(limited, b.and(b.shrU(bits, 32 - width), signBit));
}

/** As `roundNarrow` to the nearest f16, in fewer steps. */
export function roundToHalf(b: Operations, value: Value): Value {
  const bits = b.asInteger(value);
  const binade = b.clamp(b.and(bits, EXPONENT_BITS), powerBits(-14), powerBits(16));
  // Beside one and a half times this power of two, an `F32` of either sign has steps as large as an f16's.
  const giant = float(b, b.add(binade, (13 << 23) + (1 << 22)));
  const rounded = b.sub(b.add(value, giant), giant);
  // What has reached 65,536 overflows on the way up. Only a zero has lost its sign.
  const limited = b.mul(b.mul(rounded, 2 ** 112), 2 ** -112);
  return float(b, b.or(b.asInteger(limited), b.and(bits, 1 << 31)));
}

function roundToBFloat(b: Operations, value: Value, mode: FPRoundingMode): Value {
  const bits = b.asInteger(value);
  const push = mode === FPRoundingMode.RTE ? b.add(b.and(b.shrU(bits, 16), 1), 0x7fff) : 0;
  return float(b, b.and(b.select(b.isNan(value), b.or(bits, QUIET_BIT), b.add(bits, push)), 0xffff_0000));
}

function roundToScale(b: Operations, value: Value): Value {
  const power = float(b, b.and(b.add(b.asInteger(value), 0x40_0000), EXPONENT_BITS));
  const rounded = b.select(b.lt(value, 1.5 * 2 ** -127), 2 ** -127, power);
  return b.select(b.lt(value, 1.5 * 2 ** 127), rounded, NaN);
}

/** The value of the format that an `F32` rounds to. The mode is RTE or RTZ, as Vulkan has no others. */
export function roundNarrow(
  b: Operations,
  format: NumberFormat,
  value: Value,
  mode: FPRoundingMode,
  saturates: boolean,
): Value {
  const { fractionBits, minExponent, top } = format;
  if (format === BF16) return roundToBFloat(b, value, mode);
  // Nothing converts to a microscaling format, but one can be the result of a matrix product.
  if (format === UE8M0) return roundToScale(b, value);
  const number = top === TopCodes.Finite ? b.select(b.isNan(value), 0, value) : value;
  if (format === MXINT8)
    return b.add(b.mul(b.clamp(b.unary(Code.Nearest, b.mul(number, MXINT8_STEPS)), -128, 127), 1 / MXINT8_STEPS), 0);
  const largest = largestOf(format);
  const magnitude = b.abs(number);
  // Beside this power of two, an `F32` has steps as large as the format's.
  const binade = b.clamp(
    b.and(b.asInteger(number), EXPONENT_BITS),
    powerBits(minExponent),
    powerBits(exponentOf(largest) + 1),
  );
  const giant = float(b, b.add(binade, (23 - fractionBits) << 23));
  let rounded = b.sub(b.add(magnitude, giant), giant);
  let staysFinite = b.bool(saturates || top === TopCodes.Finite);
  if (mode === FPRoundingMode.RTZ) {
    const step = b.mul(giant, 2 ** -23);
    rounded = b.select(b.lt(magnitude, rounded), b.sub(rounded, step), rounded);
    staysFinite = b.or(staysFinite, b.lt(magnitude, Infinity));
  }
  const beyond = b.select(staysFinite, largest, b.number(Repr.F32, top === TopCodes.Ieee ? Infinity : NaN));
  return copySign(b, b.select(b.lt(largest, rounded), beyond, rounded), number);
}
