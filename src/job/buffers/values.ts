// A buffer's values as text, as numbers and as pixels.
import { roundFloat } from '../../base/numeric/float.js';
import { F32, type NumberFormat, NumberKind, type Scalar, U8 } from '../../base/numeric/formats.js';
import { toNumber } from '../../base/numeric/scalar.js';
import type { Contents } from './contents.js';

export interface Picture {
  readonly width: number;
  readonly height: number;
  /** Red, green, blue and alpha. */
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
}

/** Below this, no digit before the point is rounded away: the largest f16 is 65504, although 65500 also means it. */
const WHOLE_DIGITS_BELOW = 1e6;

const POWERS_OF_TEN = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12];

/** As `toPrecision` does, but without a string where an f32 times a power of ten is exact. */
function toDigits(magnitude: number, digits: number): number {
  const scale = POWERS_OF_TEN[digits - 1 - Math.floor(Math.log10(magnitude))];
  return scale ? Math.round(magnitude * scale) / scale : Number(magnitude.toPrecision(digits));
}

/** The fewest digits that mean `number` once it is rounded to a float format. */
export function shortestText(format: NumberFormat, number: number): string {
  const held = roundFloat(format, number);
  if (format.width === 64 || !Number.isFinite(held) || held === 0) return `${held}`;
  const magnitude = Math.abs(held);
  const wholeDigits = magnitude < WHOLE_DIGITS_BELOW ? `${Math.trunc(magnitude)}`.length : 1;
  // Any six digits survive in a normal f32, so fewer would show as zeros at the end of six.
  for (let digits = format === F32 && magnitude >= 2 ** F32.minExponent ? 6 : wholeDigits; ; digits++) {
    const short = Math.sign(held) * toDigits(magnitude, digits);
    if (roundFloat(format, short) === held) return `${short}`;
  }
}

/**
 * A float has the fewest digits that mean it, but one of 8 bits has three, since one would hide how coarse it is.
 * `isExact` gives all the digits of those narrower than f32.
 */
export function textOf(format: NumberFormat, value: Scalar, isExact = false): string {
  if (format.kind !== NumberKind.Float) return `${value}`;
  const number = toNumber(format, value);
  if (isExact && format !== F32) return `${number}`;
  return format.width > 8 ? shortestText(format, number) : `${Number(number.toPrecision(3))}`;
}

/** For a file: reading it gives the same value again, down to the sign of zero. */
export function storedText(format: NumberFormat, value: Scalar): string {
  return Object.is(toNumber(format, value), -0) ? '-0' : textOf(format, value, true);
}

/** The coordinates of a value, such as `[1, 2]`. */
export function indexText(shape: readonly number[], index: number): string {
  let rest = index;
  const coordinates = shape.toReversed().map((size) => {
    const coordinate = rest % size;
    rest = Math.floor(rest / size);
    return coordinate;
  });
  return `[${coordinates.reverse().join(', ')}]`;
}

export function numbersOf(contents: Contents): Float64Array {
  const numbers = new Float64Array(contents.count);
  contents.forEachScalar((value, format, i) => {
    numbers[i] = toNumber(format, value);
  });
  return numbers;
}

/** Of the finite numbers. It is 0 to 0 if there are none. */
export function rangeOf(numbers: Float64Array): [least: number, most: number] {
  const finite = numbers.filter(Number.isFinite);
  const extreme = (pick: typeof Math.min): number => finite.reduce((x, y) => pick(x, y), finite[0] ?? 0);
  return [extreme(Math.min), extreme(Math.max)];
}

/** Grey runs from the least value to the greatest. A colour runs from 0 to 1, or to 255 in bytes. */
export function pictureOf(contents: Contents): Picture | undefined {
  const [height, width, channels = 1, ...more] = contents.shape;
  if (!(width * height > 0 && more.length === 0 && [1, 3, 4].includes(channels))) return undefined;
  const numbers = numbersOf(contents);
  const [least, most] = channels === 1 ? rangeOf(numbers) : [0, contents.format === U8 ? 255 : 1];
  const pixels = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++)
    for (let channel = 0; channel < Math.max(channels, 3); channel++)
      pixels[4 * pixel + channel] = (255 * (numbers[pixel * channels + (channel % channels)] - least)) / (most - least);
  return { width, height, pixels };
}
