import { F32, F64, type NumberFormat, type Scalar, Sign, TopCodes } from './formats.js';

const scratch = new DataView(new ArrayBuffer(8));

/** Exact, which the language does not promise of `2 ** exponent`. The exponent must be that of a normal double. */
function powerOfTwo(exponent: number): number {
  scratch.setUint32(0, (exponent + 1023) << 20);
  scratch.setUint32(4, 0);
  return scratch.getFloat64(0);
}

/** floor(log2(magnitude)) for a normal double; -1023 below that. */
export function exponentOf(magnitude: number): number {
  scratch.setFloat64(0, magnitude);
  return ((scratch.getUint32(0) >>> 20) & 0x7ff) - 1023;
}

export function roundHalfEven(value: number): number {
  const nearest = Math.round(value);
  return Math.abs(value % 1) === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** The number of codes that stand for magnitudes, which is also the value of the sign bit. */
function codeCount(format: NumberFormat): number {
  return powerOfTwo(format.sign === Sign.None ? format.width : format.width - 1);
}

function largestFiniteCode(format: NumberFormat): number {
  const special = format.top === TopCodes.Ieee ? 1 << format.fractionBits : format.top === TopCodes.Nan ? 1 : 0;
  return codeCount(format) - special - 1;
}

function nanCode(format: NumberFormat): number {
  if (format.top === TopCodes.Finite) return 0;
  return format.top === TopCodes.Nan ? codeCount(format) - 1 : codeCount(format) - (1 << (format.fractionBits - 1));
}

/**
 * Where a finite magnitude falls among the format's codes: the code of its binade's start, and the steps from there.
 */
function place(format: NumberFormat, magnitude: number): { first: number; steps: number } {
  const exponent = Math.max(exponentOf(magnitude), format.minExponent);
  const first = (exponent - format.minExponent) * (1 << format.fractionBits) - (format.fractionBits === 0 ? 1 : 0);
  return { first, steps: magnitude * powerOfTwo(format.fractionBits - exponent) };
}

/**
 * The bits of the value nearest to `value`, ties to even. What is out of range becomes infinity, or NaN in a format
 * without one, or the largest finite value in a format with neither or when `saturate` is set.
 */
export function encodeFloat(format: NumberFormat, value: number, saturate = false): Scalar {
  if (format === F64) {
    if (Number.isNaN(value)) return 0x7ff8000000000000n;
    scratch.setFloat64(0, saturate ? Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE)) : value);
    return scratch.getBigUint64(0);
  }
  if (Number.isNaN(value)) return nanCode(format);
  if (format === F32 && !saturate) {
    scratch.setFloat32(0, value);
    return scratch.getUint32(0);
  }
  const negative = value < 0 || Object.is(value, -0);
  if (negative && format.sign === Sign.None) return 0;

  let code = Number.POSITIVE_INFINITY;
  if (Number.isFinite(value)) {
    const { first, steps } = place(format, Math.abs(value));
    code = Math.max(0, first + roundHalfEven(steps));
  }
  const largest = largestFiniteCode(format) + (negative && format.sign === Sign.TwosComplement ? 1 : 0);
  if (code > largest) code = saturate || format.top === TopCodes.Finite ? largest : largest + 1;

  if (!negative) return code;
  return format.sign === Sign.Bit ? code + codeCount(format) : -code & ((1 << format.width) - 1);
}

export function decodeFloat(format: NumberFormat, bits: Scalar): number {
  if (typeof bits === 'bigint') {
    scratch.setBigUint64(0, bits);
    return scratch.getFloat64(0);
  }
  if (format === F32) {
    scratch.setUint32(0, bits);
    return scratch.getFloat32(0);
  }
  const count = codeCount(format);
  const unit = powerOfTwo(format.minExponent - format.fractionBits);
  if (format.sign === Sign.TwosComplement) return (bits < count ? bits : bits - 2 * count) * unit;

  const sign = bits < count ? 1 : -1;
  const code = bits % count;
  const largest = largestFiniteCode(format);
  if (code > largest) {
    return format.top === TopCodes.Ieee && code === largest + 1 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  }
  if (format.fractionBits === 0) return unit * powerOfTwo(code);
  const leadingOne = 1 << format.fractionBits;
  const exponent = code >> format.fractionBits;
  return sign * unit * (exponent === 0 ? code : (leadingOne + (code % leadingOne)) * powerOfTwo(exponent - 1));
}

/** The value nearest to `value` that the format can hold. */
export function roundFloat(format: NumberFormat, value: number): number {
  return format === F32 ? Math.fround(value) : decodeFloat(format, encodeFloat(format, value));
}

/**
 * Rounds an exact number once, given the double `nearest` to it. Going through that double is wrong only if it lies
 * midway between two values of the format, and only then is the exact magnitude asked for, as a fraction.
 */
function encodeExact(format: NumberFormat, nearest: number, fraction: () => [bigint, bigint]): Scalar {
  const magnitude = Math.abs(nearest);
  if (format === F64 || magnitude > 1e40 || place(format, magnitude).steps % 1 !== 0.5)
    return encodeFloat(format, nearest);
  // Midpoints of every narrower format are multiples of 2^-150, so this scaling leaves a whole number.
  const scale = 150;
  const [numerator, denominator] = fraction();
  const excess = (numerator << BigInt(scale)) - BigInt(magnitude * powerOfTwo(scale)) * denominator;
  return encodeFloat(format, nearest * (1 + Math.sign(Number(excess)) * Number.EPSILON));
}

export function floatFromInteger(format: NumberFormat, value: Scalar): Scalar {
  if (typeof value === 'number') return encodeFloat(format, value);
  return encodeExact(format, Number(value), () => [value < 0n ? -value : value, 1n]);
}

/** `text` is digits with an optional sign, point and exponent. */
export function floatFromDecimal(format: NumberFormat, text: string): Scalar {
  return encodeExact(format, Number(text), () => {
    const [mantissa, exponent = '0'] = text.replace(/^[+-]/, '').split(/e/i);
    const [whole, decimals = ''] = mantissa.split('.');
    const power = BigInt(Number(exponent) - decimals.length);
    const digits = BigInt(whole + decimals);
    return power < 0n ? [digits, 10n ** -power] : [digits * 10n ** power, 1n];
  });
}
