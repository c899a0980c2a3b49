// Writes an image's texels: the first level from a generator or from numbers, and each later level from the one before.
import type { TexelFormat } from '../../images/formats.js';
import type { ImageView } from '../../images/images.js';
import type { LevelLayout } from '../../images/layout.js';
import { channelsOf, decodeTexel, encodeTexel } from '../../images/texels.js';
import type { ImageRequest } from './request.js';
import { holdsBytePixels, withoutSrgb } from './seen.js';

const SQUARES = 8;
const WHEEL_RADIUS = 0.38;

/** A colour wheel on a chequered gradient, which has both smooth parts and edges. Lengths are in heights. */
function patternAt(x: number, y: number, aspect: number): number[] {
  const [across, down] = [x - aspect / 2, y - 0.5];
  const radius = Math.hypot(across, down) / WHEEL_RADIUS;
  const light = (Math.floor(SQUARES * x) + Math.floor(SQUARES * y)) % 2 ? 0.9 : 0.35;
  if (radius > 1) return [light * (0.3 + (0.6 * x) / aspect), light * 0.55, light * (0.9 - 0.6 * y), 1];
  const hue = (third: number): number => 0.5 + 0.5 * Math.cos(Math.atan2(down, across) - (2 * Math.PI * third) / 3);
  return [...[0, 1, 2].map((third) => 1 - radius * (1 - hue(third))), 1];
}

const texelCount = ({ layout, layers, imageFormat }: ImageView): number =>
  (layout.levels[0].layerPitch * layers) / imageFormat.bytes;

export function generate(
  image: ImageView,
  bytes: Uint8Array,
  generator: ImageRequest['generator'],
  word: () => number,
): void {
  if (generator === 'zeros') return;
  const { imageFormat: format, extent, samples } = image;
  const [present, count, [width, height]] = [channelsOf(format), texelCount(image), extent];
  const isFloat = format.kind === 'float';
  const valueAt = (index: number, i: number): number => {
    const { width: bits = 0, coding = '' } = format.channels[i] ?? {};
    if (generator === 'ones') return 1;
    if (generator === 'range') return /norm|srgb/.test(coding) ? index / (count * present.length - 1) : index;
    const fraction = word() / 2 ** 32;
    return isFloat ? fraction : Math.floor(2 ** bits * (coding === 'sint' ? fraction - 0.5 : fraction));
  };
  let rgba = [0, 0, 0, 1];
  for (let texel = 0, index = 0; texel < count; texel++) {
    if (generator === 'pattern') {
      const pixel = Math.floor(texel / samples);
      const [x, y] = [(pixel % width) + 0.5, (Math.floor(pixel / width) % height) + 0.5];
      rgba = patternAt(x / height, y / height, width / height).map((value) => (isFloat ? value : 255 * value));
    } else for (const i of present) rgba[i] = valueAt(index++, i);
    encodeTexel(format, rgba, bytes, texel * format.bytes);
  }
}

/**
 * `values` has the same number of channels for each texel. One channel is grey, and a missing alpha is opaque. Unsigned
 * arrays of 8 and 16 bits are pixels, which run from 0 to 1 in a format of floats.
 */
export function fillFrom(image: ImageView, bytes: Uint8Array, values: ArrayLike<number>): void {
  const count = texelCount(image);
  const channels = values.length / count;
  const most = values instanceof Uint8Array ? 255 : values instanceof Uint16Array ? 65_535 : 1;
  const format = most > 1 ? withoutSrgb(image.imageFormat) : image.imageFormat;
  if (most === 255 && channels === 4 && holdsBytePixels(format)) {
    bytes.set(values);
    return;
  }
  const unit = format.kind === 'float' ? most : 1;
  const rgba = [0, 0, 0, most / unit];
  const filled = channels > 1 ? channels : format.channels[0] ? 3 : 4;
  for (let texel = 0; texel < count; texel++) {
    for (let i = 0; i < filled; i++) rgba[i] = values[texel * channels + (i % channels)] / unit;
    encodeTexel(format, rgba, bytes, texel * format.bytes);
  }
}

/** The mean of the texels of `from` that lie under one of `to`. The layer starts at the byte `start`. */
function meanUnder(
  format: TexelFormat,
  bytes: Uint8Array,
  start: number,
  from: LevelLayout,
  to: LevelLayout,
  at: number[],
): number[] {
  const [[left, right], [top, bottom], [front, back]] = at.map((place, axis) => {
    const ratio = from.extent[axis] / to.extent[axis];
    return [Math.floor(place * ratio), Math.floor((place + 1) * ratio)];
  });
  const sum = [0, 0, 0, 0];
  for (let z = front; z < back; z++)
    for (let y = top; y < bottom; y++)
      for (let x = left; x < right; x++) {
        const rgba = decodeTexel(format, bytes, start + z * from.slicePitch + y * from.rowPitch + x * format.bytes);
        for (let i = 0; i < 4; i++) sum[i] += rgba[i];
      }
  return sum.map((total) => total / ((right - left) * (bottom - top) * (back - front)));
}

export function fillLevels({ imageFormat: format, layout: { levels }, layers }: ImageView, bytes: Uint8Array): void {
  for (const [i, to] of levels.slice(1).entries()) {
    const [from, [width, height, depth]] = [levels[i], to.extent];
    for (let texel = 0; texel < width * height * depth * layers; texel++) {
      const [row, slice] = [Math.floor(texel / width), Math.floor(texel / (width * height))];
      const start = from.offset + Math.floor(slice / depth) * from.layerPitch;
      const mean = meanUnder(format, bytes, start, from, to, [texel % width, row % height, slice % depth]);
      encodeTexel(format, mean, bytes, to.offset + texel * format.bytes);
    }
  }
}
