// Makes an image from a picture, an array, a list or a generator. What its source does not say comes from the kernel's
// declaration, and then from a model, which is another image of the same run.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import type { NumberFormat } from '../../../base/numeric/formats.js';
import { counted } from '../../../base/words.js';
import type { DeclaredImage } from '../../images/declared.js';
import type { FormatName, TexelFormat } from '../../images/formats.js';
import { type ImageResource, namedFormat, readImage } from '../../images/images.js';
import { type Extent, layOutImage, mostLevels } from '../../images/layout.js';
import { channelsOf } from '../../images/texels.js';
import { productOf } from '../contents.js';
import { parseList } from '../literals.js';
import { randomWords, type Supply, type TargetBuffer } from '../sources.js';
import { fillFrom, fillLevels, generate } from './fill.js';
import type { ImageRequest } from './request.js';
import { type Axis, axesOf, type Pixels, type SeenImage, sizesOf } from './seen.js';

/** The last axis may be that of the channels. */
export interface NumberArray {
  readonly shape: readonly number[];
  readonly values: ArrayLike<number>;
  /** Undefined for numbers that were text. */
  readonly format?: NumberFormat;
}

/** Bytes are texels as they are stored. */
export type ImageFile = Pixels | NumberArray | Uint8Array;

export interface ImageSupply extends Supply {
  /** Takes whatever is neither a generator nor a list. */
  readonly readImage: (path: string, target: TargetBuffer) => ImageFile;
}

export interface LoadedImage extends SeenImage {
  readonly bytes: Uint8Array;
  readonly resource: ImageResource;
}

export const isPixels = (file: ImageFile | undefined): file is Pixels => file !== undefined && 'width' in file;

const hasValues = (file: ImageFile | undefined): file is Pixels | NumberArray =>
  file !== undefined && !(file instanceof Uint8Array);

const formOf = (type: DeclaredImage): string =>
  axesOf(type)
    .map((axis) => axis.toUpperCase())
    .join('x');

const channelCount = (format: TexelFormat): number => channelsOf(format).length;

/** A cube's faces lie below each other in a picture. */
function shapeOfPixels({ width, height }: Pixels, type: DeclaredImage): number[] {
  if (type.dimension === 'cube' && height % (6 * width) === 0) return [height / width, width, width];
  return height === 1 ? [width] : [height, width];
}

/** Without the channels. */
function shapeOfArray({ shape }: NumberArray, type: DeclaredImage, format: TexelFormat | undefined): readonly number[] {
  const [rank, channels] = [axesOf(type).length, format ? channelCount(format) : 1];
  check(shape.length > 1 || rank === 1, `needs a size after its values, as in :2x3 for ${formOf(type)}`);
  if (shape.length === 1) return [Math.ceil(shape[0] / channels)];
  return shape.length > rank || (channels > 1 && shape.length > 2 && shape.at(-1) === channels)
    ? shape.slice(0, -1)
    : shape;
}

function shapeFor(
  request: ImageRequest,
  file: ImageFile | undefined,
  type: DeclaredImage,
  model?: SeenImage,
): readonly number[] {
  const format = request.format ?? type.format;
  if (request.shape) return request.shape;
  if (isPixels(file)) return shapeOfPixels(file, type);
  if (file && 'shape' in file) return shapeOfArray(file, type, format);
  if (file && format && axesOf(type).length === 1) return [Math.ceil(file.length / format.bytes)];
  check(
    model !== undefined,
    `needs a size, which is ${formOf(type)}, as in ${request.origin}:${axesOf(type)
      .map(() => 64)
      .join('x')}`,
  );
  const sizes = sizesOf(model.view);
  const layers = type.dimension === 'cube' ? 6 * Math.ceil(sizes.layers / 6) : sizes.layers;
  return axesOf(type).map((axis) => (axis === 'layers' ? layers : sizes[axis]));
}

/** The outer axes may be left out. */
function sizesFrom(shape: readonly number[], type: DeclaredImage): Record<Axis, number> {
  const axes = axesOf(type);
  check(shape.length <= axes.length, `has the size ${shape.join('x')}, but the kernel declares one of ${formOf(type)}`);
  check(productOf(shape) > 0, 'has no texels');
  const given = shape.map((size, i) => [axes[axes.length - shape.length + i], size]);
  return { layers: type.dimension === 'cube' ? 6 : 1, depth: 1, height: 1, samples: 1, ...Object.fromEntries(given) };
}

/** One that holds the file's numbers as they are, and else one of 32 bits. */
function formatFor(file: ImageFile | undefined, channels: number, type: DeclaredImage, model?: SeenImage): TexelFormat {
  const { kind, isWide, isDepth } = type;
  if (isWide || isDepth) return namedFormat(isWide ? `r64${kind}` : 'depth32float');
  const like = model?.view.format;
  if (!hasValues(file) && like?.kind === kind && like.aspects[0] === 'color' && !model?.type.isWide)
    return namedFormat(like.name.replace('-srgb', ''));
  check(!(file instanceof Uint8Array), 'needs a format after the name of its file, as in :rgba8unorm');
  const element = isPixels(file) ? `u${8 * file.values.BYTES_PER_ELEMENT}` : (file?.format?.name ?? '');
  const narrow: Record<string, string | undefined> = {
    float: { u8: '8unorm', u16: '16unorm', f16: '16float' },
    uint: { u8: '8uint', u16: '16uint' },
    sint: { i8: '8sint', i16: '16sint' },
  }[kind];
  return namedFormat(`${['r', 'rg'][channels - 1] ?? 'rgba'}${narrow[element] ?? `32${kind}`}`);
}

function checkValues(file: Pixels | NumberArray, texels: number, format: TexelFormat): void {
  const { values } = file;
  const [channels, most] = [values.length / texels, channelCount(format)];
  if (isPixels(file))
    check(channels === 4, `the picture has ${counted(values.length / 4, 'pixel')}, but the size needs ${texels}`);
  else {
    check(
      Number.isInteger(channels),
      `has ${counted(values.length, 'value')}, which is no multiple of its ${texels} texels`,
    );
    check(
      channels <= most,
      `has ${channels} values for each texel, but ${format.name} has ${counted(most, 'channel')}`,
    );
  }
  if (format.kind === 'float') return;
  for (let i = 0; i < values.length; i++) {
    const { width } = format.channels[i % channels] ?? {};
    if (!width) continue;
    const least = format.kind === 'sint' ? -(2 ** (width - 1)) : 0;
    if (!(Number.isInteger(values[i]) && values[i] >= least && values[i] < least + 2 ** width))
      check(false, `value ${i} is ${values[i]}, which ${format.name} cannot hold`);
  }
}

/** Undefined for a generator. */
export function readOrigin(
  { origin, generator }: ImageRequest,
  target: TargetBuffer,
  supply: ImageSupply,
): ImageFile | undefined {
  if (generator) return undefined;
  const list = parseList(origin);
  return list ? { shape: [list.length], values: list.map(Number) } : supply.readImage(origin, target);
}

/** `file` is what `readOrigin` gave, and `seeded` is for a generator. */
export function makeImage(
  request: ImageRequest,
  file: ImageFile | undefined,
  type: DeclaredImage,
  seeded: { readonly seed: number; readonly key: string },
  model?: SeenImage,
): LoadedImage {
  const sizes = sizesFrom(shapeFor(request, file, type, model), type);
  const { width, height, depth, layers, samples } = sizes;
  const texels = productOf(Object.values(sizes));
  const channels = hasValues(file) ? file.values.length / texels : 4;
  const format = request.format ?? type.format ?? formatFor(file, channels, type, model);
  if (hasValues(file)) checkValues(file, texels, format);
  const extent: Extent = [width, height, depth];
  const levels = request.levels === 'all' ? mostLevels(extent) : (request.levels ?? 1);
  const shape = { extent, layers, levels: Math.min(levels, mostLevels(extent)), samples };
  const size = Math.max(texels * format.bytes, layOutImage(shape, format.bytes).bytes);
  check(size <= Limit.BufferBytes, `would have ${size} bytes, but an image can have ${Limit.BufferBytes}`);
  const bytes = file instanceof Uint8Array ? file : new Uint8Array(size);
  const { view: viewOptions, sampler } = request;
  const name = format.name as FormatName;
  const resource = { data: bytes, format: name, size: extent, layers, levels, samples, view: viewOptions, sampler };
  const view = readImage(resource, type);
  if (!file) generate(view, bytes, request.generator, randomWords(seeded.seed, seeded.key));
  else if (hasValues(file)) fillFrom(view, bytes, file.values);
  if (!(file instanceof Uint8Array) && request.generator !== 'zeros') fillLevels(view, bytes);
  return { type, view, bytes, resource };
}
