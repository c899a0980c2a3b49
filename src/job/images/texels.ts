// Converts texels on the host, by the rules that the engine's generated code follows too.
import { decodeFloat, encodeFloat, exponentOf, roundHalfEven } from '../../base/numeric/float.js';
import { F16, F32, type NumberFormat, Sign } from '../../base/numeric/formats.js';
import type { Channel, TexelFormat } from './formats.js';

/** A texel of `rgb9e5ufloat` is its three mantissas times two to the power of its top bits less this. */
export const SHARED_BIAS = 24;
export const SHARED_SHIFT = 27;
export const MOST_SHARED = 65_408;

/** The unsigned floats of 11 and 10 bits are an f16 without its sign and its lowest bits. */
const floatFormatOf = ({ width }: Channel): NumberFormat =>
  width === 32 ? F32 : width === 16 ? F16 : { ...F16, width, fractionBits: width - 5, sign: Sign.None };

export const linearFromSrgb = (x: number): number => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
const srgbFromLinear = (x: number): number => (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);

/** A NaN becomes zero. */
const clamp = (x: number, least: number, most: number): number => Math.min(Math.max(x || 0, least), most);

/** No channel but one of 64 bits crosses a multiple of 32 bits, or starts within a byte unless its texel is a word. */
function readBits(bytes: Uint8Array, at: number, { shift, width }: Pick<Channel, 'shift' | 'width'>): number {
  let word = 0;
  for (let i = (shift + width - 1) >> 3; i >= shift >> 3; i--) word = 256 * word + bytes[at + i];
  return width >= 32 ? word : (word >>> (shift & 7)) & ((1 << width) - 1);
}

function writeBits(
  bytes: Uint8Array,
  at: number,
  { shift, width }: Pick<Channel, 'shift' | 'width'>,
  bits: number,
): void {
  const mask = (-1 >>> (32 - width)) << (shift & 7);
  const moved = bits << (shift & 7);
  for (let i = shift >> 3, from = 0; 8 * i < shift + width; i++, from += 8)
    bytes[at + i] = (bytes[at + i] & ~(mask >>> from)) | ((moved & mask) >>> from);
}

const EXPONENT = { shift: SHARED_SHIFT, width: 5 };

function decodeChannel(bytes: Uint8Array, at: number, channel: Channel): number {
  const { coding, width } = channel;
  if (width === 64) {
    const high = readBits(bytes, at, { shift: 32, width: 32 });
    return (coding === 'sint' ? high | 0 : high) * 2 ** 32 + readBits(bytes, at, { shift: 0, width: 32 });
  }
  const bits = readBits(bytes, at, channel);
  const signed = (bits << (32 - width)) >> (32 - width);
  // biome-ignore format: a table
  switch (coding) {
    case 'uint': return bits;
    case 'sint': return signed;
    case 'unorm': return bits / (2 ** width - 1);
    case 'snorm': return Math.max(signed / (2 ** (width - 1) - 1), -1);
    case 'srgb': return linearFromSrgb(bits / 255);
    case 'shared': return bits * 2 ** (readBits(bytes, at, EXPONENT) - SHARED_BIAS);
    default: return decodeFloat(floatFormatOf(channel), bits);
  }
}

function encodeChannel(channel: Channel, value: number): number {
  const { coding, width } = channel;
  const half = 2 ** (width - 1);
  // biome-ignore format: a table
  switch (coding) {
    case 'uint': return Math.trunc(clamp(value, 0, 2 * half - 1));
    case 'sint': return Math.trunc(clamp(value, -half, half - 1));
    case 'unorm': return roundHalfEven(Math.fround(clamp(value, 0, 1) * (2 * half - 1)));
    case 'snorm': return roundHalfEven(Math.fround(clamp(value, -1, 1) * (half - 1)));
    case 'srgb': return roundHalfEven(255 * srgbFromLinear(clamp(value, 0, 1)));
    default: return encodeFloat(floatFormatOf(channel), value, coding === 'ufloat' && Number.isFinite(value)) as number;
  }
}

function sharedExponentBits(rgb: readonly number[]): number {
  const clamped = rgb.map((value) => clamp(value, 0, MOST_SHARED));
  const mantissa = (value: number, exponent: number): number => Math.floor(value * 2 ** (SHARED_BIAS - exponent) + 0.5);
  const most = Math.max(...clamped);
  let exponent = Math.max(exponentOf(most) + 16, 0);
  if (mantissa(most, exponent) === 512) exponent++;
  return clamped.reduce((bits, value, i) => bits | (mantissa(value, exponent) << (9 * i)), exponent << SHARED_SHIFT);
}

/** Red, green, blue and alpha of the texel that starts at the byte `at`. A missing colour is 0, and a missing alpha 1. */
export const decodeTexel = ({ channels }: TexelFormat, bytes: Uint8Array, at: number): number[] =>
  channels.map((channel, i) => (channel ? decodeChannel(bytes, at, channel) : Number(i === 3)));

/** Writes the channels that the format has, and leaves any other bits. A value out of a channel's range is clamped. */
export function encodeTexel({ channels }: TexelFormat, rgba: ArrayLike<number>, bytes: Uint8Array, at: number): void {
  if (channels[0]?.coding === 'shared') {
    writeBits(bytes, at, { shift: 0, width: 32 }, sharedExponentBits([rgba[0], rgba[1], rgba[2]]));
    return;
  }
  channels.forEach((channel, i) => {
    if (!channel) return;
    const bits = encodeChannel(channel, rgba[i]);
    writeBits(bytes, at, channel.width === 64 ? { shift: 0, width: 32 } : channel, bits);
    if (channel.width === 64) writeBits(bytes, at, { shift: 32, width: 32 }, Math.floor(bits / 2 ** 32));
  });
}

/** The indices in red, green, blue and alpha of the channels that a format has. */
export const channelsOf = ({ channels }: TexelFormat): number[] => [0, 1, 2, 3].filter((i) => channels[i]);

/** `values` has a number for each channel that the format has, in the order red, green, blue, alpha. */
export function encodeTexels(format: TexelFormat, values: ArrayLike<number>): Uint8Array {
  const present = channelsOf(format);
  const bytes = new Uint8Array(Math.floor(values.length / present.length) * format.bytes);
  const rgba = [0, 0, 0, 1];
  for (let at = 0, next = 0; at < bytes.length; at += format.bytes) {
    for (const i of present) rgba[i] = values[next++];
    encodeTexel(format, rgba, bytes, at);
  }
  return bytes;
}

/** The inverse of `encodeTexels`. */
export function decodeTexels(format: TexelFormat, bytes: Uint8Array): Float64Array {
  const present = format.channels.filter((channel) => channel !== undefined);
  const values = new Float64Array(Math.floor(bytes.length / format.bytes) * present.length);
  for (let at = 0, next = 0; next < values.length; at += format.bytes)
    for (const channel of present) values[next++] = decodeChannel(bytes, at, channel);
  return values;
}
