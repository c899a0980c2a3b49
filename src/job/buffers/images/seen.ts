// The texels that a binding sees, as numbers and as pixels. They are those of its view's first level.
import { F32, formatNamed, type NumberFormat } from '../../../base/numeric/formats.js';
import { bytesOfView } from '../../buffer.js';
import type { TexelFormat } from '../../images/formats.js';
import type { ImageType, ImageView } from '../../images/images.js';
import { channelsOf, decodeTexel, decodeTexels } from '../../images/texels.js';
import { Contents, productOf, rowOf } from '../contents.js';

export interface SeenImage {
  readonly type: ImageType;
  readonly view: ImageView;
}

/** Rows of red, green, blue and alpha. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly values: Uint8Array | Uint16Array;
}

export type Axis = 'layers' | 'depth' | 'height' | 'width' | 'samples';

/** Of an image as an array, from the outermost. */
export function axesOf({ dimension, isArrayed, isMultisampled }: ImageType): Axis[] {
  const has = {
    layers: isArrayed || dimension === 'cube',
    depth: dimension === '3d',
    height: dimension !== '1d' && dimension !== 'buffer',
    width: true,
    samples: isMultisampled,
  };
  return (Object.keys(has) as Axis[]).filter((axis) => has[axis]);
}

export function sizesOf({ layout, baseLevel, layerCount, samples, isSliced }: ImageView): Record<Axis, number> {
  const [width, height, depth] = layout.levels[baseLevel].extent;
  return { layers: layerCount, depth: isSliced ? 1 : depth, height, width, samples };
}

export const shapeOf = ({ type, view }: SeenImage): number[] => axesOf(type).map((axis) => sizesOf(view)[axis]);

function startOf({ layout, baseLevel, baseLayer, isSliced }: ImageView): number {
  const { offset, slicePitch, layerPitch } = layout.levels[baseLevel];
  return offset + baseLayer * (isSliced ? slicePitch : layerPitch);
}

const texelsIn = (image: SeenImage, bytes: Uint8Array): Uint8Array =>
  bytes.subarray(startOf(image.view)).subarray(0, productOf(shapeOf(image)) * image.view.format.bytes);

/** Floats are f32, as a kernel reads them. A format with several channels adds an axis. */
export function contentsOf(image: SeenImage, bytes: Uint8Array): Contents {
  const { format } = image.view;
  const [texels, channels] = [texelsIn(image, bytes), channelsOf(format).length];
  const shape = channels > 1 ? [...shapeOf(image), channels] : shapeOf(image);
  const integer = formatNamed(`${format.kind === 'uint' ? 'u' : 'i'}${image.type.isWide ? 64 : 32}`) as NumberFormat;
  const type = rowOf(format.kind === 'float' ? F32 : integer);
  if (image.type.isWide) return new Contents(type, texels, shape);
  const array = { float: Float32Array, uint: Uint32Array, sint: Int32Array }[format.kind];
  return new Contents(type, bytesOfView(new array(decodeTexels(format, texels))), shape);
}

/** Where the channel lies whose value is `offset` bytes into the image's contents. */
export function storedOffset({ type, view }: SeenImage, offset: number): number {
  const channels = view.format.channels.filter((channel) => channel !== undefined);
  const index = offset / (type.isWide ? 8 : 4);
  const texel = Math.floor(index / channels.length);
  return startOf(view) + texel * view.format.bytes + (channels[index % channels.length].shift >> 3);
}

/** How far apart two neighbouring values of the format can be, relative above 1. A device may round to either. */
export function stepOf({ channels }: TexelFormat): number {
  const steps = channels.slice(0, 3).map((channel) => {
    const { coding, width = 32 } = channel ?? {};
    if (coding === 'unorm' || coding === 'snorm') return 1 / (2 ** (coding === 'snorm' ? width - 1 : width) - 1);
    return coding === 'ufloat' ? 2 ** (5 - width) : coding === 'float' && width === 16 ? 2 ** -10 : 0;
  });
  // Their difference is rounded too.
  return 1.01 * Math.max(...steps);
}

/** A picture's numbers are already in sRGB, so they pass between it and such a format as they are. */
export const withoutSrgb = (format: TexelFormat): TexelFormat => ({
  ...format,
  channels: format.channels.map((channel) => (channel?.coding === 'srgb' ? { ...channel, coding: 'unorm' } : channel)),
});

export const holdsBytePixels = ({ name }: TexelFormat): boolean => /^rgba8(unorm|uint)/.test(name);

/** The bits of a picture that keeps the most of the format. Floats have no end of range, and get the usual 8. */
export function bitsFor({ channels: [first] }: TexelFormat): 8 | 16 {
  return first && first.width > 8 && first.width <= 16 && ['unorm', 'uint'].includes(first.coding) ? 16 : 8;
}

/** Floats run from 0 to 1, and integers are as they are. One channel is grey. Layers and slices lie below each other. */
export function pixelsOf(image: SeenImage, bytes: Uint8Array, bits: 8 | 16): Pixels {
  const format = withoutSrgb(image.view.format);
  const { width, samples } = sizesOf(image.view);
  const [texels, step] = [texelsIn(image, bytes), samples * format.bytes];
  const height = texels.length / step / width;
  if (bits === 8 && samples === 1 && holdsBytePixels(format)) return { width, height, values: texels.slice() };
  const values = new (bits === 8 ? Uint8Array : Uint16Array)(4 * width * height);
  const [most, present] = [2 ** bits - 1, channelsOf(format)];
  const scale = format.kind === 'float' ? most : 1;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const rgba = decodeTexel(format, texels, pixel * step);
    for (let i = 0; i < 4; i++) {
      const isOpaque = i === 3 && (present.length === 1 || !format.channels[3]);
      const value = isOpaque ? most : Math.round(scale * rgba[present.length === 1 ? present[0] : i]);
      values[4 * pixel + i] = Math.min(Math.max(value, 0), most);
    }
  }
  return { width, height, values };
}
