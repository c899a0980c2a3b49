// Images, and the views through which kernels see images and texel buffers.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import type { EngineBuffer } from '../../../job/buffer.js';
import type { FormatName, TexelFormat } from '../../../job/images/formats.js';
import { readImage } from '../../../job/images/images.js';
import {
  type ImageLayout,
  type ImageShape,
  type LevelLayout,
  layOutImage,
  mostLevels,
} from '../../../job/images/layout.js';
import {
  type Fields,
  Vk,
  type VkComponentMapping,
  type VkImageCreateInfo,
  type VkImageSubresource,
  type VkImageViewCreateInfo,
} from '../generated/api.js';
import { type Descriptor, View } from './descriptor-sets.js';
import { texelFormatOf } from './formats.js';
import type { Handlers } from './handlers.js';
import { Resource, requirementsFor } from './memory.js';

/** `VK_REMAINING_MIP_LEVELS` and `VK_REMAINING_ARRAY_LAYERS`. */
const REMAINING = 0xffff_ffff;

export const countFrom = (first: number, count: number, all: number): number =>
  count === REMAINING ? all - first : count;

export class Image extends Resource {
  readonly format: TexelFormat;
  readonly shape: ImageShape;
  readonly layout: ImageLayout;

  constructor({
    format: number,
    extent: { width, height, depth },
    arrayLayers,
    mipLevels,
    samples,
  }: VkImageCreateInfo) {
    const format = texelFormatOf(number);
    const shape: ImageShape = { extent: [width, height, depth], layers: arrayLayers, levels: mipLevels, samples };
    check(mipLevels <= mostLevels(shape.extent), `an image of this size cannot have ${mipLevels} levels`);
    const layout = layOutImage(shape, format.bytes);
    super('image', layout.bytes);
    [this.format, this.shape, this.layout] = [format, shape, layout];
  }

  level(index: number): LevelLayout {
    check(index < this.shape.levels, `${this.title} has no level ${index}`);
    return this.layout.levels[index];
  }

  describeSubresource({ mipLevel, arrayLayer }: VkImageSubresource): Fields {
    const { offset, rowPitch, slicePitch, layerPitch } = this.level(mipLevel);
    const pitches = { rowPitch, depthPitch: slicePitch, arrayPitch: layerPitch };
    return { offset: offset + arrayLayer * layerPitch, size: layerPitch, ...pitches };
  }
}

/** The letters are in the order of `VkComponentSwizzle`, which starts with the identity. */
const swizzleOf = (components: VkComponentMapping): string =>
  (['r', 'g', 'b', 'a'] as const).map((own) => `${own}01rgba`[components[own]]).join('');

export function describeImageView({ image, format, components, subresourceRange }: VkImageViewCreateInfo): Descriptor {
  const { aspectMask, baseMipLevel, levelCount, baseArrayLayer, layerCount } = subresourceRange;
  const { storage, shape } = image;
  const { extent: size, layers, levels, samples } = shape;
  const view = {
    format: texelFormatOf(format).name as FormatName,
    aspect: aspectMask === Vk.IMAGE_ASPECT_STENCIL_BIT ? ('stencil' as const) : undefined,
    swizzle: swizzleOf(components),
    baseLevel: baseMipLevel,
    levelCount: countFrom(baseMipLevel, levelCount, levels),
    baseLayer: baseArrayLayer,
    layerCount: countFrom(baseArrayLayer, layerCount, layers),
  };
  const own = image.format.name as FormatName;
  return { storage, image: readImage({ data: storage, format: own, size, layers, levels, samples, view }) };
}

export const describeTexelBuffer = (storage: EngineBuffer, format: number): Descriptor => ({
  storage,
  image: readImage({ data: storage, format: texelFormatOf(format).name as FormatName }),
});

export const imageCommands: Handlers = {
  vkCreateImage({ pCreateInfo, pImage }) {
    const image = new Image(pCreateInfo);
    return image.size > Limit.BufferBytes ? Vk.ERROR_OUT_OF_DEVICE_MEMORY : pImage.set(image);
  },
  vkDestroyImage: ({ image }) => image?.destroy(),

  vkGetImageMemoryRequirements: ({ image, pMemoryRequirements }) => pMemoryRequirements.set(requirementsFor(image)),
  vkGetImageMemoryRequirements2: ({ pInfo, pMemoryRequirements }) =>
    pMemoryRequirements.set(requirementsFor(pInfo.image)),
  vkGetDeviceImageMemoryRequirements: ({ pInfo, pMemoryRequirements }) =>
    pMemoryRequirements.set(requirementsFor(new Image(pInfo.pCreateInfo))),
  vkGetImageSparseMemoryRequirements: (args) => args.pSparseMemoryRequirementCount.set(0),
  vkGetImageSparseMemoryRequirements2: (args) => args.pSparseMemoryRequirementCount.set(0),
  vkGetDeviceImageSparseMemoryRequirements: (args) => args.pSparseMemoryRequirementCount.set(0),
  vkBindImageMemory: ({ image, memory, memoryOffset }) => image.bind(memory, memoryOffset),
  vkBindImageMemory2({ pBindInfos }) {
    for (const { image, memory, memoryOffset, pNext } of pBindInfos) {
      image.bind(memory, memoryOffset);
      pNext.VkBindMemoryStatus?.pResult.set(Vk.SUCCESS);
    }
  },

  vkGetImageSubresourceLayout: ({ image, pSubresource, pLayout }) =>
    pLayout.set(image.describeSubresource(pSubresource)),
  vkGetImageSubresourceLayout2: ({ image, pSubresource, pLayout }) =>
    pLayout.set(image.describeSubresource(pSubresource.imageSubresource)),
  vkGetDeviceImageSubresourceLayout: ({ pInfo: { pCreateInfo, pSubresource }, pLayout }) =>
    pLayout.set(new Image(pCreateInfo).describeSubresource(pSubresource.imageSubresource)),

  vkCreateImageView: ({ pCreateInfo, pView }) => pView.set(new View(describeImageView(pCreateInfo))),
  vkDestroyImageView: ({ imageView }) => imageView?.destroy(),
  vkCreateBufferView: ({ pCreateInfo: { buffer, offset, range, format }, pView }) =>
    pView.set(new View(describeTexelBuffer(buffer.range(offset, range), format))),
  vkDestroyBufferView: ({ bufferView }) => bufferView?.destroy(),
};
