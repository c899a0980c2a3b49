// Between a texel's bytes and its four numbers, for any row of the table of formats.
import { encodeFloat } from '../../../base/numeric/float.js';
import { F16, F32, type NumberFormat, U8, U16, U32, U64 } from '../../../base/numeric/formats.js';
import type { Channel, TexelFormat } from '../../../job/images/formats.js';
import { linearFromSrgb, MOST_SHARED, SHARED_BIAS, SHARED_SHIFT } from '../../../job/images/texels.js';
import { FPRoundingMode } from '../../../spirv/generated/enums.js';
import type { Builder } from '../../ir/builder.js';
import { Code } from '../../ir/codes.js';
import { Repr, type Value } from '../../ir/nodes.js';
import { signExtend, truncate } from '../../math/bits.js';
import { pow } from '../../math/elementary.js';
import { roundNarrow } from '../../math/narrow-floats.js';
import type { Lowering } from '../lowering.js';
import { readNumber, writeNumber } from '../memory.js';
import type { Pointer } from '../pointer.js';

/** The integers in which a texel is moved. */
function unitOf({ bytes, channels }: TexelFormat): NumberFormat {
  return channels[0]?.width === 64 ? U64 : bytes === 1 ? U8 : bytes === 2 ? U16 : U32;
}

const powerOfTwo = (b: Builder, exponent: Value): Value => b.bitcast(b.shl(b.add(exponent, 127), 23), Repr.F32);

/** A NaN becomes zero. */
function saturate(b: Builder, x: Value, least: number, most: number): Value {
  return b.min(least === 0 ? b.max(0, x) : b.max(b.select(b.isNan(x), 0, x), least), most);
}

/** The integer nearest to `x * scale`, for `x` from -1 to 1. */
function quantise(b: Builder, x: Value, scale: number): Value {
  const scaled = b.mul(x, scale);
  if (scale >= 2 ** 22) return b.convert(b.unary(Code.Nearest, scaled), Repr.I32);
  // Beside this constant a float's steps are whole, so its bits count them.
  return b.sub(b.asInteger(b.add(scaled, 1.5 * 2 ** 23)), 0x4b40_0000);
}

function srgbTable({ plan }: Lowering): number {
  const words = Array.from({ length: 256 }, (_, code) => encodeFloat(F32, linearFromSrgb(code / 255)) as number);
  const at = plan.inTable(4 * words.length);
  plan.constants.push({ at, words });
  return at;
}

function decodeChannel(
  l: Lowering,
  { shift, width, coding }: Channel,
  word: Value,
  isSigned: boolean | undefined,
): Value {
  const { b } = l;
  if (width >= 32) return coding === 'float' ? b.bitcast(word, Repr.F32) : word;
  const bits = truncate(b, b.shrU(word, shift % 32), width);
  const float = (integer: Value): Value => b.convert(integer, Repr.F32);
  // biome-ignore format: a table
  switch (coding) {
    case 'unorm': return b.div(float(bits), 2 ** width - 1);
    case 'snorm': return b.max(b.div(float(signExtend(b, bits, width)), 2 ** (width - 1) - 1), -1);
    case 'srgb': return b.loadFixed(Repr.F32, b.at(b.add(b.add(b.table, b.shl(bits, 2)), l.memo(srgbTable))));
    case 'ufloat': return l.floats.fromBits(F16, b.shl(bits, 15 - width));
    case 'shared': return b.mul(float(bits), powerOfTwo(b, b.sub(b.shrU(word, SHARED_SHIFT), SHARED_BIAS)));
    default: return (isSigned ?? coding === 'sint') ? signExtend(b, bits, width) : bits;
  }
}

/** Red, green, blue and alpha. `isSigned` overrides what the format says of its integers. */
export function readTexel(l: Lowering, pointer: Pointer, format: TexelFormat, isSigned?: boolean): Value[] {
  const unit = unitOf(format);
  const repr = format.kind === 'float' ? Repr.F32 : unit === U64 ? Repr.I64 : Repr.I32;
  const words: Value[] = [];
  return format.channels.map((channel, i) => {
    if (!channel) return l.b.number(repr, Number(i === 3));
    const { shift, width, coding } = channel;
    // A target may widen a row of halves as it loads them.
    if (coding === 'float') return readNumber(l, pointer.plus(shift / 8), width === 16 ? F16 : F32);
    words[shift >> 5] ??= readNumber(l, pointer.plus(4 * (shift >> 5)), unit);
    return decodeChannel(l, channel, words[shift >> 5], isSigned);
  });
}

function srgbFromLinear(b: Builder, x: Value): Value {
  const curved = b.sub(b.mul(pow(b, x, b.number(Repr.F32, 1 / 2.4)), 1.055), 0.055);
  return b.select(b.le(x, 0.0031308), b.mul(x, 12.92), curved);
}

/** Such a float is an f16 without its sign and its lowest bits. Only an infinity becomes infinite. */
function encodeUnsignedFloat(b: Builder, x: Value, width: number): Value {
  const signed = { ...F16, width: width + 1, fractionBits: width - 5 };
  const rounded = roundNarrow(b, signed, b.max(0, x), FPRoundingMode.RTE, true);
  const finite = b.shrU(b.encodeHalf(rounded), 15 - width);
  return b.select(b.isNan(x), 2 ** width - 1, b.select(b.eq(x, Infinity), 31 << (width - 5), finite));
}

/** A value out of the channel's range is clamped. */
function encodeChannel(b: Builder, { width, coding }: Channel, x: Value): Value {
  if (width >= 32) return b.asInteger(x);
  const [most, half] = [2 ** width - 1, 2 ** (width - 1)];
  // biome-ignore format: a table
  switch (coding) {
    case 'unorm': return quantise(b, saturate(b, x, 0, 1), most);
    case 'snorm': return b.and(quantise(b, saturate(b, x, -1, 1), half - 1), most);
    case 'srgb': return quantise(b, srgbFromLinear(b, saturate(b, x, 0, 1)), most);
    case 'uint': return b.minU(x, most);
    case 'sint': return b.and(b.clamp(x, -half, half - 1), most);
    case 'ufloat': return encodeUnsignedFloat(b, x, width);
    default: return b.encodeHalf(b.unary(Code.RoundHalf, x));
  }
}

function encodeSharedExponent(b: Builder, rgb: readonly Value[]): Value {
  const clamped = rgb.map((x) => saturate(b, x, 0, MOST_SHARED));
  const mantissa = (x: Value, exponent: Value): Value =>
    b.convert(b.add(b.mul(x, powerOfTwo(b, b.sub(SHARED_BIAS, exponent))), 0.5), Repr.I32);
  const most = clamped.reduce((x, y) => b.max(x, y));
  const least = b.max(b.sub(b.shrU(b.asInteger(most), 23), 127 - 16), 0);
  const exponent = b.add(least, b.shrU(mantissa(most, least), 9));
  return clamped.reduce((bits, x, i) => b.or(bits, b.shl(mantissa(x, exponent), 9 * i)), b.shl(exponent, SHARED_SHIFT));
}

function encodeWords(b: Builder, { channels }: TexelFormat, rgba: readonly Value[]): Value[] {
  if (channels[0]?.coding === 'shared') return [encodeSharedExponent(b, rgba.slice(0, 3))];
  const words: Value[] = [];
  channels.forEach((channel, i) => {
    if (!channel) return;
    const [index, shift] = [channel.shift >> 5, channel.shift % 32];
    const bits = encodeChannel(b, channel, rgba[i]);
    const placed = shift === 0 ? bits : b.shl(bits, shift);
    words[index] = words[index] ? b.or(words[index], placed) : placed;
  });
  return words;
}

export function writeTexel(l: Lowering, pointer: Pointer, format: TexelFormat, rgba: readonly Value[]): void {
  encodeWords(l.b, format, rgba).forEach((word, i) => {
    writeNumber(l, pointer.plus(4 * i), unitOf(format), word);
  });
}
