// What the device can do with each format. It has the formats that the engine has, in one layout for every tiling.
import { SpvkitError } from '../../../base/error.js';
import { Limit } from '../../../base/limits.js';
import { type TexelFormat, texelFormats } from '../../../job/images/formats.js';
import { type Extent, mostLevels } from '../../../job/images/layout.js';
import { limitOf } from '../description/index.js';
import { SAMPLE_COUNTS } from '../description/properties.js';
import { type Fields, FORMATS, type Output, Vk, type VkPhysicalDeviceImageFormatInfo2 } from '../generated/api.js';
import { rowsOf } from '../wire/layouts.js';
import type { Client } from './client.js';
import type { Handlers } from './handlers.js';

/** Without `VK_FORMAT_`. A number's first name is its own, and any others are aliases. */
const NAMES = new Map(
  rowsOf(FORMATS)
    .map(([name, number]) => [Number(number), name] as const)
    .reverse(),
);

const BY_NAME = new Map([...texelFormats().values()].flatMap((own) => own.vulkan.map((name) => [name, own] as const)));

const findFormat = (number: number): TexelFormat | undefined => BY_NAME.get(NAMES.get(number) ?? '');

function lacking(number: number, use: string): never {
  throw new SpvkitError(`the device has no ${use} of the format VK_FORMAT_${NAMES.get(number) ?? number}`);
}

export const texelFormatOf = (number: number): TexelFormat => findFormat(number) ?? lacking(number, 'texels');

/** A tensor's format has one channel, whose width its name tells. */
function findElementBytes(number: number): number | undefined {
  const [, width] = /^R(\d+)_(?:[SU]INT|SFLOAT|BOOL)(?:_|$)/.exec(NAMES.get(number) ?? '') ?? [];
  return width ? Number(width) / 8 : undefined;
}

export const elementBytesOf = (number: number): number => findElementBytes(number) ?? lacking(number, 'tensors');

const isStorable = ({ aspects, channels, bytes }: TexelFormat): boolean =>
  aspects[0] === 'color' && bytes !== 12 && !['srgb', 'shared'].includes(channels[0]?.coding ?? '');
const isAtomic = ({ name }: TexelFormat): boolean => /^r(32|64)/.test(name);
const isColor = ({ aspects }: TexelFormat): boolean => aspects[0] === 'color';

const TRANSFERS = Vk.FORMAT_FEATURE_2_TRANSFER_SRC_BIT + Vk.FORMAT_FEATURE_2_TRANSFER_DST_BIT;
const FILTERS =
  Vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT + Vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
const UNDECLARED =
  Vk.FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT + Vk.FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;

/** Flags are added, since some of them are past the 32 bits that `|` has. */
// biome-ignore format: a table
const FEATURES: readonly (readonly [has: (format: TexelFormat) => boolean, image: number, buffer: number])[] = [
  [() => true, TRANSFERS + Vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT, 0],
  [isColor, 0, Vk.FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT],
  [({ kind }) => kind === 'float', FILTERS, 0],
  [({ aspects }) => aspects[0] === 'depth', Vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT, 0],
  [isStorable, Vk.FORMAT_FEATURE_2_STORAGE_IMAGE_BIT + UNDECLARED, Vk.FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT + UNDECLARED],
  [isAtomic, Vk.FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT, Vk.FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT],
];

function formatProperties(number: number): Fields {
  const format = findFormat(number);
  const rows = FEATURES.filter(([has]) => format && has(format));
  const [image, buffer] = ([1, 2] as const).map((column) => rows.reduce((sum, row) => sum + row[column], 0));
  const tensor = findElementBytes(number) ? TRANSFERS + Vk.FORMAT_FEATURE_2_TENSOR_SHADER_BIT_ARM : 0;
  const upTo = (end: number): Fields => ({
    linearTilingFeatures: image % end,
    optimalTilingFeatures: image % end,
    bufferFeatures: buffer % end,
  });
  return {
    ...upTo(Infinity),
    formatProperties: upTo(2 ** 31),
    linearTilingTensorFeatures: tensor,
    optimalTilingTensorFeatures: tensor,
  };
}

const USAGES =
  Vk.IMAGE_USAGE_TRANSFER_SRC_BIT |
  Vk.IMAGE_USAGE_TRANSFER_DST_BIT |
  Vk.IMAGE_USAGE_SAMPLED_BIT |
  Vk.IMAGE_USAGE_STORAGE_BIT;

type ImageKind = Pick<VkPhysicalDeviceImageFormatInfo2, 'format' | 'type' | 'usage' | 'flags'>;

function isOffered({ format: number, usage, flags }: ImageKind): boolean {
  const format = findFormat(number);
  if (!format || usage & ~USAGES || flags & Vk.IMAGE_CREATE_SPARSE_BINDING_BIT) return false;
  return (
    !(usage & Vk.IMAGE_USAGE_STORAGE_BIT) || isStorable(format) || (flags & Vk.IMAGE_CREATE_EXTENDED_USAGE_BIT) !== 0
  );
}

function describeImages({ description }: Client, kind: ImageKind | undefined, properties: Output<Fields>): Vk {
  if (!kind || !isOffered(kind)) {
    properties.set({});
    return Vk.ERROR_FORMAT_NOT_SUPPORTED;
  }
  const axes = kind.type - Vk.IMAGE_TYPE_1D + 1;
  const isCube = (kind.flags & Vk.IMAGE_CREATE_CUBE_COMPATIBLE_BIT) !== 0;
  const most = limitOf(description, isCube ? 'maxImageDimensionCube' : `maxImageDimension${axes}D`);
  const extent: Extent = [most, axes > 1 ? most : 1, axes > 2 ? most : 1];
  properties.set({
    maxExtent: { width: extent[0], height: extent[1], depth: extent[2] },
    maxMipLevels: mostLevels(extent),
    maxArrayLayers: axes === 3 ? 1 : limitOf(description, 'maxImageArrayLayers'),
    sampleCounts: axes === 2 && !isCube ? SAMPLE_COUNTS : Vk.SAMPLE_COUNT_1_BIT,
    maxResourceSize: Limit.BufferBytes,
    combinedImageSamplerDescriptorCount: 1,
  });
  return Vk.SUCCESS;
}

export const formatCommands: Handlers = {
  vkGetPhysicalDeviceFormatProperties: ({ format, pFormatProperties }) =>
    pFormatProperties.set(formatProperties(format).formatProperties as Fields),
  vkGetPhysicalDeviceFormatProperties2: ({ format, pFormatProperties }) =>
    pFormatProperties.set(formatProperties(format)),
  vkGetPhysicalDeviceImageFormatProperties: (args, client) => describeImages(client, args, args.pImageFormatProperties),
  vkGetPhysicalDeviceImageFormatProperties2({ pImageFormatInfo, pImageFormatProperties }, client) {
    const isExternal = pImageFormatInfo.pNext.VkPhysicalDeviceExternalImageFormatInfo?.handleType;
    return describeImages(client, isExternal ? undefined : pImageFormatInfo, pImageFormatProperties);
  },
};
