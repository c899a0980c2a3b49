// The arithmetic of the tests' interpreter. It shares nothing with the product, so that it can catch a fault there.
// A format is `{ kind, width }`, and a float's also has `fraction` bits and says if it `hasInfinity`. A value is an
// integer or a float's bits, and is a `bigint` only if it has 64 bits.

export const integerFormat = (width, isSigned) => ({ kind: isSigned ? 'signed' : 'unsigned', width });
export const BOOLEAN = integerFormat(1, false);

const float = (width, fraction, hasInfinity = true) => ({ kind: 'float', width, fraction, hasInfinity });

/** By the width, or by the name of the encoding. */
export const FLOATS = {
  16: float(16, 10),
  32: float(32, 23),
  64: float(64, 52),
  BFloat16KHR: float(16, 7),
  Float8E4M3EXT: float(8, 3, false),
  Float8E5M2EXT: float(8, 2),
};

/** The low bits of an integer, as a value of the format. */
export function wrap({ kind, width }, integer) {
  const bits = (kind === 'signed' ? BigInt.asIntN : BigInt.asUintN)(width, BigInt(integer));
  return width === 64 ? bits : Number(bits);
}

/** The lowest bits come first. */
export function reinterpret(from, to, values) {
  let bits = 0n;
  for (const value of values.toReversed())
    bits = (bits << BigInt(from.width)) | BigInt.asUintN(from.width, BigInt(value));
  return Array.from({ length: (values.length * from.width) / to.width }, (_, i) =>
    wrap(to, bits >> BigInt(i * to.width)),
  );
}

const biasOf = ({ width, fraction }) => 2 ** (width - fraction - 2) - 1;
/** The code after that of the largest finite number. Without infinities it is the only NaN. */
const overflowOf = ({ width, fraction, hasInfinity }) => 2 ** (width - 1) - (hasInfinity ? 2 ** fraction : 1);

function decode(format, bits) {
  if (format.width === 64) return new Float64Array(BigUint64Array.of(bits).buffer)[0];
  const [signBit, unit] = [2 ** (format.width - 1), 2 ** format.fraction];
  const [sign, code] = [bits >= signBit ? -1 : 1, bits % signBit];
  if (code >= overflowOf(format)) return code === overflowOf(format) && format.hasInfinity ? sign * Infinity : NaN;
  const exponent = Math.max(Math.floor(code / unit), 1);
  return sign * (code - (exponent - 1) * unit) * 2 ** (exponent - biasOf(format) - format.fraction);
}

/** To nearest, and a tie to the even code. */
function encode(format, number) {
  if (format.width === 64) return new BigUint64Array(Float64Array.of(number).buffer)[0];
  const [size, unit, overflow] = [Math.abs(number), 2 ** format.fraction, overflowOf(format)];
  if (Number.isNaN(number)) return overflow + (format.hasInfinity ? unit / 2 : 0);
  let exponent = 1;
  while (exponent * unit <= overflow && size >= 2 ** (exponent + 1 - biasOf(format))) exponent++;
  const steps = size / 2 ** (exponent - biasOf(format) - format.fraction);
  const [below, rest] = [Math.floor(steps), steps % 1];
  const code = (exponent - 1) * unit + below + Number(rest > 0.5 || (rest === 0.5 && below % 2 === 1));
  return Math.min(code, overflow) + (number < 0 || Object.is(number, -0) ? 2 ** (format.width - 1) : 0);
}

/** Bits past a double's are kept as one sticky bit, so that a narrower format is rounded only once. */
function floatFromInteger(format, integer) {
  const size = integer < 0n ? -integer : integer;
  const kept = format.width === 64 || size < 2n ** 53n ? size : (size & ~0x7ffn) | (size & 0x7ffn ? 0x800n : 0n);
  return encode(format, Number(integer < 0n ? -kept : kept));
}

/** It saturates, as the engine promises. */
function integerFromFloat({ width }, isSigned, number) {
  const end = 1n << BigInt(isSigned ? width - 1 : width);
  if (Number.isNaN(number)) return 0n;
  if (number >= end) return end - 1n;
  const least = isSigned ? -end : 0n;
  return number <= least ? least : BigInt(Math.trunc(number));
}

/** Each sum, product and quotient of narrower floats is exact enough in a double to be rounded again. */
// biome-ignore format: a table
const ON_FLOATS = {
  FNegate: (x) => -x, FAdd: (x, y) => x + y, FSub: (x, y) => x - y, FMul: (x, y) => x * y, FDiv: (x, y) => x / y,
  FRem: (x, y) => x % y, FMod: (x, y) => (x % y) + ((x % y) * y < 0 ? y : 0), FConvert: (x) => x,
  FOrdEqual: (x, y) => x === y, FUnordNotEqual: (x, y) => x !== y,
  FOrdLessThan: (x, y) => x < y, FOrdLessThanEqual: (x, y) => x <= y,
  FOrdGreaterThan: (x, y) => x > y, FOrdGreaterThanEqual: (x, y) => x >= y,
  IsNan: (x) => Number.isNaN(x), IsInf: (x) => x === Infinity || x === -Infinity,
};

const bitsOf = (x, width) => Array.from({ length: width }, (_, i) => (x >> BigInt(i)) & 1n);

// A divisor of 0 counts as 1 and a shift's count wraps, as the engine promises.
// biome-ignore format: a table
const ON_UNSIGNED = {
  IAdd: (x, y) => x + y, ISub: (x, y) => x - y, IMul: (x, y) => x * y, UDiv: (x, y) => x / (y || 1n), UMod: (x, y) => x % (y || 1n),
  Not: (x) => ~x, BitwiseAnd: (x, y) => x & y, BitwiseOr: (x, y) => x | y, BitwiseXor: (x, y) => x ^ y, UConvert: (x) => x,
  ShiftLeftLogical: (x, y, width) => x << (y % BigInt(width)), ShiftRightLogical: (x, y, width) => x >> (y % BigInt(width)),
  BitCount: (x, _, width) => bitsOf(x, width).reduce((count, bit) => count + bit),
  BitReverse: (x, _, width) => bitsOf(x, width).reduce((high, bit) => 2n * high + bit),
  IEqual: (x, y) => x === y, INotEqual: (x, y) => x !== y,
  ULessThan: (x, y) => x < y, ULessThanEqual: (x, y) => x <= y, UGreaterThan: (x, y) => x > y, UGreaterThanEqual: (x, y) => x >= y,
  LogicalNot: (x) => !x, LogicalAnd: (x, y) => x && y, LogicalOr: (x, y) => x || y,
  LogicalEqual: (x, y) => x === y, LogicalNotEqual: (x, y) => x !== y,
};

// biome-ignore format: a table
const ON_SIGNED = {
  SNegate: (x) => -x, SDiv: (x, y) => x / (y || 1n), SRem: (x, y) => x % (y || 1n), SConvert: (x) => x,
  SMod: (x, y) => (y ? (x % y) + ((x % y) * y < 0n ? y : 0n) : 0n),
  ShiftRightArithmetic: (x, y, width) => x >> BigInt.asUintN(Math.log2(width), y),
  SLessThan: (x, y) => x < y, SLessThanEqual: (x, y) => x <= y, SGreaterThan: (x, y) => x > y, SGreaterThanEqual: (x, y) => x >= y,
};

/** One component of the instruction `name`, whose first operand has the format `from`. */
export function calculate(name, to, from, x, y = x) {
  const [signed, unsigned] = [BigInt.asIntN, BigInt.asUintN].map((cut) => (value) => cut(from.width, BigInt(value)));
  if (name in ON_SIGNED) return wrap(to, ON_SIGNED[name](signed(x), signed(y), from.width));
  if (name in ON_UNSIGNED) return wrap(to, ON_UNSIGNED[name](unsigned(x), unsigned(y), from.width));
  if (name in ON_FLOATS) {
    const result = ON_FLOATS[name](decode(from, x), decode(from, y));
    return to.kind === 'float' ? encode(to, result) : Number(result);
  }
  if (name === 'ConvertSToF') return floatFromInteger(to, signed(x));
  if (name === 'ConvertUToF') return floatFromInteger(to, unsigned(x));
  if (name === 'ConvertFToS' || name === 'ConvertFToU')
    return wrap(to, integerFromFloat(to, name === 'ConvertFToS', decode(from, x)));
  throw new Error(`the tests' interpreter does not know Op${name}`);
}
