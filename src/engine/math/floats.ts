// Rounding: to each format, in both of Vulkan's modes, and once only.
import { BF16, F16, F32, F64, MXINT8, type NumberFormat, NumberKind } from '../../base/numeric/formats.js';
import { FPRoundingMode } from '../../spirv/generated/enums.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import { ANY_DIGITS, Repr, type Value } from '../ir/nodes.js';
import type { Operations } from '../ir/operations.js';
import { copySign } from './bits.js';
import { exponentOf, ldexp } from './exponents.js';
import { decodeNarrow, encodeNarrow, roundNarrow } from './narrow-floats.js';

export function reprOf({ kind, width }: NumberFormat): Repr {
  if (kind === NumberKind.Float) return width === 64 ? Repr.F64 : Repr.F32;
  return kind === NumberKind.Bool ? Repr.Bool : width === 64 ? Repr.I64 : Repr.I32;
}

export const isNarrowFloat = ({ kind, width }: NumberFormat): boolean => kind === NumberKind.Float && width < 32;

/** The significant bits of a format's numbers. That says nothing of one whose exponents reach as far as an f32's. */
export const digitsIn = (format: NumberFormat): number =>
  isNarrowFloat(format) && format !== MXINT8 && format.minExponent >= F16.minExponent
    ? format.fractionBits + 1
    : ANY_DIGITS;

/** Records what follows from a value's being of a format. */
export function noteFormat(value: Value, format: NumberFormat): Value {
  value.digits = Math.min(value.digits, digitsIn(format));
  return value;
}

/** The float that is `steps` codes further from zero. */
const stepped = (b: Operations, value: Value, steps: Value): Value =>
  b.bitcast(b.add(b.asInteger(value), b.convert(steps, b.asInteger(value).repr)), value.repr);

/** Rounding to odd keeps the trace of what was lost, so that a second rounding to fewer bits gives the right result. */
function toOdd(b: Operations, nearest: Value, isTooLarge: Value, isTooSmall: Value): Value {
  const towardsZero = b.asInteger(stepped(b, nearest, b.select(isTooLarge, -1, 0)));
  return b.select(b.or(isTooLarge, isTooSmall), b.bitcast(b.or(towardsZero, 1), nearest.repr), nearest);
}

/** A sum, and exactly what its rounding lost. */
function twoSum(b: Operations, x: Value, y: Value): [sum: Value, error: Value] {
  const sum = b.add(x, y);
  const part = b.sub(sum, x);
  return [sum, b.add(b.sub(x, b.sub(sum, part)), b.sub(y, part))];
}

function oddSum(b: Operations, x: Value, y: Value): Value {
  const [sum, error] = twoSum(b, x, y);
  const outwards = b.select(b.lt(sum, 0), b.neg(error), error);
  return toOdd(b, sum, b.lt(outwards, 0), b.lt(0, outwards));
}

/** `x * y + z` on `F32` with one rounding, for a target without that instruction. The product of doubles is exact. */
export function fusedSingle(b: Operations, ...operands: [Value, Value, Value]): Value {
  const [x, y, z] = operands.map((value) => b.convert(value, Repr.F64));
  return b.convert(oddSum(b, b.mul(x, y), z), Repr.F32);
}

/** Two doubles whose sum rounds as `x * y + z` does, unless a part of the product overflows or underflows. */
function fusedParts(b: Operations, x: Value, y: Value, z: Value): [sum: Value, rest: Value] {
  const halves = (value: Value): Value[] => {
    const scaled = b.mul(value, 2 ** 27 + 1);
    const high = b.sub(scaled, b.sub(scaled, value));
    return [high, b.sub(value, high)];
  };
  const product = b.mul(x, y);
  const parts = halves(x).flatMap((left) => halves(y).map((right) => b.mul(left, right)));
  const [sum, error] = twoSum(b, product, z);
  return [sum, oddSum(b, error, parts.reduce(b.add, b.neg(product)))];
}

/** For finite factors of any size but zero: works on their significands, and scales the result. */
function fusedByScaling(b: Operations, x: Value, y: Value, z: Value): Value {
  const [ofX, ofY, ofZ] = [x, y, z].map((value) => exponentOf(b, value));
  const scale = b.add(ofX, ofY);
  // Of a term this many bits below the other, only the sign matters.
  const far = 200;
  const lead = b.sub(ofZ, scale);
  const addend = ldexp(b, z, b.sub(b.max(lead, -far), ofZ));
  const [nearest, lost] = twoSum(b, ...fusedParts(b, ldexp(b, x, b.neg(ofX)), ldexp(b, y, b.neg(ofY)), addend));
  const result = ldexp(b, nearest, scale);
  // A subnormal is rounded a second time, and what the first rounding lost must break a tie.
  const cut = b.sub(nearest, ldexp(b, result, b.neg(scale)));
  const isTie = b.eq(b.abs(cut), ldexp(b, b.number(Repr.F64, 1), b.sub(-1075, scale)));
  const mended = b.add(result, copySign(b, b.number(Repr.F64, Number.MIN_VALUE), cut));
  const isAddend = b.or(b.and(b.lt(far, lead), b.ne(z, 0)), b.not(b.lt(b.abs(z), Infinity)));
  return b.select(isAddend, z, b.select(b.and(isTie, b.lt(0, b.mul(cut, lost))), mended, result));
}

function fusedDouble(b: Builder, x: Value, y: Value, z: Value): Value {
  const [sum, rest] = fusedParts(b, x, y, z);
  const usual = b.select(b.lt(0, b.abs(rest)), b.add(sum, rest), sum);
  const within = (value: Value, low: number, high: number): Value =>
    b.and(b.lt(low, b.abs(value)), b.lt(b.abs(value), high));
  const areBoth = (low: number, high: number): Value => b.and(within(x, low, high), within(y, low, high));
  const isExtreme = b.and(areBoth(0, Infinity), b.not(areBoth(2 ** -450, 2 ** 450)));
  return b.choose(isExtreme, () => [fusedByScaling(b, x, y, z)], [usual])[0];
}

/** What an entry point's execution modes ask of the IEEE formats, by their widths. */
export interface FloatControls {
  readonly towardsZero: ReadonlySet<number>;
  readonly flushed: ReadonlySet<number>;
}

export class Floats {
  private readonly decoded = new Map<Value, readonly [NumberFormat, Value]>();

  constructor(
    private readonly b: Builder,
    private readonly controls: FloatControls,
  ) {}

  modeOf(format: NumberFormat): FPRoundingMode {
    return format !== BF16 && this.controls.towardsZero.has(format.width) ? FPRoundingMode.RTZ : FPRoundingMode.RTE;
  }

  /** A number of any format, from its bits as an integer. */
  fromBits(format: NumberFormat, bits: Value): Value {
    const { b } = this;
    if (format.kind === NumberKind.Bool) return b.ne(bits, 0);
    if (!isNarrowFloat(format)) return b.bitcast(bits, reprOf(format));
    const value = format === F16 && !bits.isConstant ? b.decodeHalf(bits) : decodeNarrow(b, format, bits);
    noteFormat(value, format);
    this.decoded.set(value, [format, bits]);
    return value;
  }

  toBits(format: NumberFormat, value: Value): Value {
    const { b } = this;
    if (format.kind === NumberKind.Bool) return b.select(value, 1, 0);
    if (!isNarrowFloat(format)) return b.asInteger(value);
    const source = this.decoded.get(value);
    if (source?.[0] === format) return source[1];
    return format === F16 ? b.encodeHalf(value) : encodeNarrow(b, format, value);
  }

  isFlushed(format: NumberFormat): boolean {
    return format !== BF16 && this.controls.flushed.has(format.width);
  }

  /** A subnormal becomes zero if the entry point asks for that. */
  flush(format: NumberFormat, value: Value): Value {
    const { b } = this;
    // Every operand and every rounded result passes here.
    noteFormat(value, format);
    if (!this.isFlushed(format)) return value;
    return b.select(b.lt(b.abs(value), 2 ** format.minExponent), copySign(b, b.number(value.repr, 0), value), value);
  }

  private demote(value: Value, mode: FPRoundingMode | 'odd'): Value {
    const { b } = this;
    const nearest = b.convert(value, Repr.F32);
    if (mode === FPRoundingMode.RTE) return nearest;
    const [got, wanted] = [b.abs(b.convert(nearest, Repr.F64)), b.abs(value)];
    const [isTooLarge, isTooSmall] = [b.lt(wanted, got), b.lt(got, wanted)];
    if (mode === 'odd') return toOdd(b, nearest, isTooLarge, isTooSmall);
    return stepped(b, nearest, b.select(isTooLarge, -1, 0));
  }

  /** From an `F32` or an `F64`. */
  round(format: NumberFormat, value: Value, mode: FPRoundingMode = this.modeOf(format), saturates = false): Value {
    const { b } = this;
    if (format === F64) return this.flush(format, b.convert(value, Repr.F64));
    const single = value.repr === Repr.F32 ? value : this.demote(value, format === F32 ? mode : 'odd');
    return this.flush(format, format === F32 ? single : this.narrow(format, single, mode, saturates));
  }

  private narrow(format: NumberFormat, value: Value, mode: FPRoundingMode, saturates: boolean): Value {
    const { b } = this;
    if (format !== F16 || mode !== FPRoundingMode.RTE || saturates)
      return roundNarrow(b, format, value, mode, saturates);
    const isHalf = value.code === Code.DecodeHalf || value.code === Code.RoundHalf;
    return isHalf ? value : b.unary(Code.RoundHalf, value);
  }

  /** The integer must be extended. */
  fromInteger(
    format: NumberFormat,
    value: Value,
    isSigned: boolean,
    mode: FPRoundingMode = this.modeOf(format),
    saturates = false,
  ): Value {
    const { b } = this;
    // What an `F32` cannot hold exactly is far beyond every narrow format but those with its range.
    const needsCare = format === F32 ? mode !== FPRoundingMode.RTE : format.minExponent < -100 && format !== F64;
    if (!needsCare) return this.round(format, b.convert(value, reprOf(format), isSigned), mode, saturates);
    let exact = value;
    if (value.repr === Repr.I64) {
      const isSmall = b.ltU(isSigned ? b.abs(value) : value, 2 ** 53);
      exact = b.select(b.or(isSmall, b.eq(b.and(value, 0x7ff), 0)), value, b.or(b.and(value, -0x800), 0x800));
    }
    return this.round(format, b.convert(exact, Repr.F64, isSigned), mode, saturates);
  }

  /** Add, subtract, multiply or divide, correctly rounded. */
  arithmetic(format: NumberFormat, code: Code, left: Value, right: Value): Value {
    const { b } = this;
    const [x, y] = [this.flush(format, left), this.flush(format, right)];
    if (this.modeOf(format) === FPRoundingMode.RTE) return this.round(format, b.binary(code, x, y));
    const [wideX, wideY] = [b.convert(x, Repr.F64), b.convert(y, Repr.F64)];
    const isSum = code === Code.Add || code === Code.Sub;
    return this.round(
      format,
      isSum ? oddSum(b, wideX, code === Code.Add ? wideY : b.neg(wideY)) : b.binary(code, wideX, wideY),
    );
  }

  /** `x * y + z` with one rounding. */
  fused(format: NumberFormat, operands: readonly Value[]): Value {
    const { b } = this;
    const flushed = operands.map((value) => this.flush(format, value));
    if (format === F32 && this.modeOf(format) === FPRoundingMode.RTE)
      return this.flush(format, b.fma(flushed[0], flushed[1], flushed[2]));
    const [x, y, z] = flushed.map((value) => b.convert(value, Repr.F64));
    return this.round(format, format === F64 ? fusedDouble(b, x, y, z) : oddSum(b, b.mul(x, y), z));
  }
}
