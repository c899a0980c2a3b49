// What a caller says of an image, and whether it fits the type that a kernel has for it.
import { check } from '../../base/checks.js';
import { checkAgainst, type Kind, type OptionTable, oneOf, RECORD, STRING } from '../../base/option-table.js';
import { counted, didYouMean } from '../../base/words.js';
import { Dim, Op } from '../../spirv/generated/enums.js';
import { type Type, Kind as TypeKind } from '../../spirv/types.js';
import { isStorage, type Storage } from '../buffer.js';
import {
  type Aspect,
  aspectOf,
  declaredFormat,
  type FormatName,
  type TexelFormat,
  type TexelKind,
  texelFormats,
} from './formats.js';
import { type Extent, type ImageLayout, type ImageShape, layOutImage, mostLevels } from './layout.js';
import type { SamplerResource } from './samplers.js';

/** The part of an image that a kernel sees. Its dimension is the one that the kernel declares. */
export interface ImageViewOptions {
  baseLevel?: number;
  /** By default all the rest, as with layers. */
  levelCount?: number;
  baseLayer?: number;
  layerCount?: number;
  /** Another format, whose texels are as large. */
  format?: FormatName;
  /** Of a format that has both. By default `depth`. */
  aspect?: Aspect;
  /** Where red, green, blue and alpha come from: four of `r`, `g`, `b`, `a`, `0` and `1`. Storage images ignore it. */
  swizzle?: string;
}

/** Its levels follow one another, each with all its layers, and rows are not padded. */
export interface ImageResource {
  data: Storage;
  /** A storage image that declares its format needs none. */
  format?: FormatName;
  /** The width, and then any height and depth. A texel buffer needs none. */
  size?: readonly number[];
  /** Six for each cube. A kernel that wants layers can also take the slices of an image's depth. */
  layers?: number;
  levels?: number;
  samples?: number;
  view?: ImageViewOptions;
  /** For a combined image and sampler. */
  sampler?: SamplerResource;
}

/** An image as a kernel declares it. */
export interface ImageType {
  readonly dimension: '1d' | '2d' | '3d' | 'cube' | 'buffer';
  readonly isArrayed: boolean;
  readonly isMultisampled: boolean;
  readonly isStorage: boolean;
  /** Whether it comes with a sampler. */
  readonly isCombined: boolean;
  readonly kind: TexelKind;
  /** Whether its numbers have 64 bits. */
  readonly isWide: boolean;
  readonly format: TexelFormat | undefined;
}

/** How many coordinates place a texel in one layer. */
export const AXES: Readonly<Record<ImageType['dimension'], number>> = { buffer: 1, '1d': 1, '2d': 2, cube: 2, '3d': 3 };

/** An image and a view of it, with all their defaults. */
export interface ImageView extends ImageShape {
  readonly imageFormat: TexelFormat;
  readonly layout: ImageLayout;
  /** What the kernel sees: the view's format, and of that the view's aspect. */
  readonly format: TexelFormat;
  readonly swizzle: string;
  readonly baseLevel: number;
  readonly levelCount: number;
  readonly baseLayer: number;
  readonly layerCount: number;
  /** Whether the view's layers are the slices of a level's depth. */
  readonly isSliced: boolean;
}

/** For `OpTypeImage` or `OpTypeSampledImage`. */
export function imageTypeOf(type: Type): ImageType {
  const isCombined = type.opcode === Op.TypeSampledImage;
  const { element, instruction } = isCombined ? type.element : type;
  const [, dim, , arrayed, multisampled, sampled, format] = instruction.operands;
  const dimensions = { [Dim._1D]: '1d', [Dim._3D]: '3d', [Dim.Cube]: 'cube', [Dim.Buffer]: 'buffer' } as const;
  return {
    dimension: dimensions[dim as keyof typeof dimensions] ?? '2d',
    isArrayed: arrayed === 1,
    isMultisampled: multisampled === 1,
    isStorage: sampled === 2,
    isCombined,
    kind: element.kind === TypeKind.Float ? 'float' : element.instruction.operands[1] ? 'sint' : 'uint',
    isWide: element.width === 64,
    format: sampled === 2 ? declaredFormat(format) : undefined,
  };
}

const isWhole = (value: unknown, least: number): boolean =>
  Number.isInteger(value) && (value as number) >= least && (value as number) < 2 ** 31;
const COUNT: Kind = { wanted: 'a positive whole number', accepts: (value) => isWhole(value, 1) };
const INDEX: Kind = { wanted: 'a whole number', accepts: (value) => isWhole(value, 0) };

const IMAGE_OPTIONS: OptionTable<ImageResource> = {
  data: { wanted: 'a typed array, a DataView or a buffer from createBuffer', accepts: isStorage },
  format: STRING,
  size: {
    wanted: 'one to three positive whole numbers, such as [640, 480]',
    accepts: (value) => Array.isArray(value) && [1, 2, 3].includes(value.length) && [...value].every(COUNT.accepts),
  },
  layers: COUNT,
  levels: COUNT,
  samples: /* @__PURE__ */ oneOf([1, 2, 4, 8, 16, 32, 64]),
  view: RECORD,
  sampler: RECORD,
};

const VIEW_OPTIONS: OptionTable<ImageViewOptions> = {
  baseLevel: INDEX,
  levelCount: COUNT,
  baseLayer: INDEX,
  layerCount: COUNT,
  format: STRING,
  aspect: /* @__PURE__ */ oneOf(['color', 'depth', 'stencil']),
  swizzle: {
    wanted: "four of r, g, b, a, 0 and 1, such as 'rrr1'",
    accepts: (value) => typeof value === 'string' && /^[rgba01]{4}$/.test(value),
  },
};

export function namedFormat(name: string): TexelFormat {
  const format = texelFormats().get(name);
  if (!format) check(false, `unknown format '${name}'${didYouMean(name, texelFormats().keys())}`);
  return format;
}

function shapeOf(image: ImageResource, { bytes }: TexelFormat, type: ImageType | undefined): ImageShape {
  const { data, layers = 1, levels = 1, samples = 1 } = image;
  check(image.size !== undefined || (type?.dimension ?? 'buffer') === 'buffer', "an image needs a 'size'");
  const [width, height = 1, depth = 1] = image.size ?? [Math.max(Math.floor(data.byteLength / bytes), 1)];
  const extent: Extent = [width, height, depth];
  if (levels > mostLevels(extent))
    check(
      false,
      `an image of ${image.size?.join(' x ')} has at most ${counted(mostLevels(extent), 'level')}, not ${levels}`,
    );
  check(depth === 1 || layers === 1, 'an image cannot have both depth and layers');
  check(samples === 1 || levels === 1, 'an image cannot have both samples and levels');
  return { extent, layers, levels, samples };
}

function checkBytes({ data }: ImageResource, shape: ImageShape, format: TexelFormat, { bytes }: ImageLayout): void {
  // An array of the wrong length is surely a mistake, but an engine's buffer may hold more than one image.
  if (ArrayBuffer.isView(data) ? data.byteLength === bytes : data.byteLength >= bytes) return;
  const { extent, layers, levels, samples } = shape;
  const sizes = extent.filter((size, axis) => size > 1 || axis === 0).join(' x ');
  const counts = Object.entries({ layers, levels, samples }).filter(([, count]) => count > 1);
  const more = counts.map(([noun, count]) => ` in ${count} ${noun}`).join('');
  check(
    false,
    `the data has ${counted(data.byteLength, 'byte')}, but the size ${sizes} in ${format.name}${more} takes ${bytes}`,
  );
}

function countFrom(base: number, given: number | undefined, all: number, noun: string): number {
  const count = given ?? Math.max(all - base, 1);
  if (base + count > all) check(false, `the view needs ${counted(base + count, noun)}, but the image has ${all}`);
  return count;
}

function viewFormatOf(format: TexelFormat, { format: name, aspect }: ImageViewOptions): TexelFormat {
  const seen = name === undefined ? format : namedFormat(name);
  if (seen.bytes !== format.bytes)
    check(false, `a view of ${format.name} cannot be ${name}, whose texels have another size`);
  if (aspect && !seen.aspects.includes(aspect)) check(false, `${seen.name} has no ${aspect} aspect`);
  return aspectOf(seen, aspect);
}

const KIND_NAMES = { float: 'floats', uint: 'unsigned integers', sint: 'signed integers' };

/** The kernel's code counts on this having been done. */
export function checkFit({ extent, samples, format, layerCount, isSliced }: ImageView, type: ImageType): void {
  const { dimension, isArrayed, isMultisampled, kind, isWide } = type;
  if (type.format && type.format !== format)
    check(false, `the format is ${format.name}, but the kernel declares ${type.format.name}`);
  // An instruction can say how integers are extended, whatever its image's type says.
  if ((kind === 'float') !== (format.kind === 'float') || isWide !== (format.channels[0]?.width === 64))
    check(
      false,
      `the format is ${format.name}, but the kernel needs one of ${isWide ? '64-bit ' : ''}${KIND_NAMES[kind]}`,
    );
  check(isMultisampled || samples === 1, 'the image has several samples, but the kernel does not declare it so');
  const axes = AXES[dimension];
  if (extent.some((size, axis) => size > 1 && axis >= axes && !(isSliced && axis === 2)))
    check(false, `the size is ${extent.join(' x ')}, but the kernel needs ${counted(axes, 'dimension')}`);
  const unit = dimension === 'cube' ? 6 : 1;
  if (isArrayed ? layerCount % unit !== 0 : layerCount !== unit)
    check(
      false,
      `it has ${counted(layerCount, 'layer')}, but the kernel needs ${isArrayed ? 'a multiple of ' : ''}${unit}`,
    );
  if (unit === 6 && extent[0] !== extent[1])
    check(false, `a cube's faces must be square, not ${extent[0]} x ${extent[1]}`);
}

/** Without a type, as in a descriptor heap, the image is taken as it is. */
export function readImage(image: ImageResource, type?: ImageType): ImageView {
  checkAgainst(IMAGE_OPTIONS, image, 'image option');
  const { view = {} } = image;
  checkAgainst(VIEW_OPTIONS, view, 'view option');
  check(image.data !== undefined, "an image needs its 'data'");
  const imageFormat = image.format === undefined ? type?.format : namedFormat(image.format);
  check(imageFormat !== undefined, "an image needs a 'format', such as 'rgba8unorm', unless the kernel declares one");
  const shape = shapeOf(image, imageFormat, type);
  const layout = layOutImage(shape, imageFormat.bytes);
  checkBytes(image, shape, imageFormat, layout);
  const { baseLevel = 0, baseLayer = 0, swizzle = 'rgba' } = view;
  const levelCount = countFrom(baseLevel, view.levelCount, shape.levels, 'level');
  const isSliced = shape.extent[2] > 1 && (type?.dimension === '2d' || type?.dimension === 'cube');
  check(
    !isSliced || levelCount === 1,
    "depth halves with each level, so give 'layers' in its place, or view one level",
  );
  const layers = isSliced ? layout.levels[baseLevel].extent[2] : shape.layers;
  const layerCount = countFrom(baseLayer, view.layerCount, layers, 'layer');
  const format = viewFormatOf(imageFormat, view);
  const whole = {
    ...shape,
    imageFormat,
    layout,
    format,
    swizzle,
    baseLevel,
    levelCount,
    baseLayer,
    layerCount,
    isSliced,
  };
  if (type) checkFit(whole, type);
  return whole;
}
