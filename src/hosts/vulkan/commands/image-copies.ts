// Copies to and from images, and clears them. Each side of a copy is a box of texels somewhere in memory.
import { check } from '../../../base/checks.js';
import { aspectOf, type TexelFormat } from '../../../job/images/formats.js';
import { forEachRun, type TexelGrid } from '../../../job/images/runs.js';
import { encodeTexel } from '../../../job/images/texels.js';
import {
  Vk,
  type VkBufferImageCopy,
  type VkClearColorValue,
  type VkExtent3D,
  type VkImageCopy,
  type VkImageSubresourceLayers,
  type VkOffset3D,
} from '../generated/api.js';
import { fillWith, type VulkanBuffer } from './buffers.js';
import type { CommandState } from './command-buffers.js';
import type { Handlers } from './handlers.js';
import { countFrom, type Image } from './images.js';

/** Its slices are a volume's depth or an array's layers, since no image has both. */
interface Box extends TexelGrid {
  /** What its offset counts from. */
  readonly bytes: Uint8Array;
  /** How much of each texel is copied. */
  readonly texelBytes: number;
}

type Size = readonly [width: number, height: number, slices: number];

/** The bytes of a texel that hold one aspect, which is all of them unless it has depth or stencil. */
function bytesOfAspect(format: TexelFormat, aspectMask: number): { start: number; length: number } {
  const isStencil = aspectMask === Vk.IMAGE_ASPECT_STENCIL_BIT;
  const [channel] = aspectOf(format, isStencil ? 'stencil' : undefined).channels;
  const isPart = channel && (isStencil || aspectMask === Vk.IMAGE_ASPECT_DEPTH_BIT);
  return isPart ? { start: channel.shift / 8, length: channel.width / 8 } : { start: 0, length: format.bytes };
}

function sizeOf({ shape }: Image, { baseArrayLayer, layerCount }: VkImageSubresourceLayers, extent: VkExtent3D): Size {
  return [extent.width, extent.height, Math.max(extent.depth, countFrom(baseArrayLayer, layerCount, shape.layers))];
}

function boxInImage(image: Image, subresource: VkImageSubresourceLayers, { x, y, z }: VkOffset3D, size: Size): Box {
  const { format, shape } = image;
  const { offset, extent, rowPitch, slicePitch } = image.level(subresource.mipLevel);
  const corner = [x, y, z + subresource.baseArrayLayer];
  const whole = [extent[0], extent[1], extent[2] * shape.layers];
  if (corner.some((at, axis) => at < 0 || at + size[axis] > whole[axis]))
    check(false, `${size.join(' x ')} texels at ${corner.join(', ')} do not fit in a level of ${whole.join(' x ')}`);
  const { start, length } = bytesOfAspect(format, subresource.aspectMask);
  const first = offset + corner[2] * slicePitch + y * rowPitch + x * shape.samples * format.bytes + start;
  return { bytes: image.bytes(), texelBytes: length, offset: first, pitches: [format.bytes, rowPitch, slicePitch] };
}

function boxInBuffer(buffer: VulkanBuffer, region: VkBufferImageCopy, texelBytes: number, size: Size): Box {
  const [width, height, slices] = size;
  // A buffer holds 24 bits of depth in a word.
  const texelPitch = texelBytes === 3 ? 4 : texelBytes;
  const rowPitch = (region.bufferRowLength || width) * texelPitch;
  const slicePitch = (region.bufferImageHeight || height) * rowPitch;
  const length = (slices - 1) * slicePitch + (height - 1) * rowPitch + width * texelPitch;
  const bytes = buffer.bytes(region.bufferOffset, length);
  return { bytes, texelBytes, offset: 0, pitches: [texelPitch, rowPitch, slicePitch] };
}

function copyBox(from: Box, to: Box, size: Size, state: CommandState): void {
  check(from.texelBytes === to.texelBytes, 'the texels of the two formats differ in size');
  forEachRun({ size, bytes: from.texelBytes }, from, to, (start, at, length) =>
    state.writes(to.bytes.subarray(at, at + length)).set(state.reads(from.bytes.subarray(start, start + length))),
  );
}

function copyImage(
  {
    srcImage,
    dstImage,
    pRegions,
  }: {
    srcImage: Image;
    dstImage: Image;
    pRegions: VkImageCopy[];
  },
  state: CommandState,
): void {
  check(srcImage.shape.samples === dstImage.shape.samples, 'the two images differ in their samples');
  for (const { srcSubresource, srcOffset, dstSubresource, dstOffset, extent } of pRegions) {
    const size = sizeOf(srcImage, srcSubresource, extent);
    const [from, to] = [
      boxInImage(srcImage, srcSubresource, srcOffset, size),
      boxInImage(dstImage, dstSubresource, dstOffset, size),
    ];
    copyBox(from, to, [size[0] * srcImage.shape.samples, size[1], size[2]], state);
  }
}

function copyWithBuffer(
  image: Image,
  buffer: VulkanBuffer,
  regions: VkBufferImageCopy[],
  isUpload: boolean,
  state: CommandState,
): void {
  for (const region of regions) {
    const size = sizeOf(image, region.imageSubresource, region.imageExtent);
    const inImage = boxInImage(image, region.imageSubresource, region.imageOffset, size);
    const inBuffer = boxInBuffer(buffer, region, inImage.texelBytes, size);
    if (isUpload) copyBox(inBuffer, inImage, size, state);
    else copyBox(inImage, inBuffer, size, state);
  }
}

function texelOf(format: TexelFormat, color: VkClearColorValue): Uint8Array {
  // A channel of 64 bits takes two of the value's words.
  if (format.channels[0]?.width === 64) return new Uint8Array(Uint32Array.from(color.uint32).buffer, 0, format.bytes);
  const texel = new Uint8Array(format.bytes);
  encodeTexel(format, { float: color.float32, sint: color.int32, uint: color.uint32 }[format.kind], texel, 0);
  return texel;
}

const upload = (
  args: { dstImage: Image; srcBuffer: VulkanBuffer; pRegions: VkBufferImageCopy[] },
  state: CommandState,
): void => copyWithBuffer(args.dstImage, args.srcBuffer, args.pRegions, true, state);

const download = (
  args: { srcImage: Image; dstBuffer: VulkanBuffer; pRegions: VkBufferImageCopy[] },
  state: CommandState,
): void => copyWithBuffer(args.srcImage, args.dstBuffer, args.pRegions, false, state);

export const imageCopyCommands: Handlers = {
  vkCmdCopyImage: copyImage,
  vkCmdCopyImage2: ({ pCopyImageInfo }, state) => copyImage(pCopyImageInfo, state),
  vkCmdCopyBufferToImage: upload,
  vkCmdCopyBufferToImage2: ({ pCopyBufferToImageInfo }, state) => upload(pCopyBufferToImageInfo, state),
  vkCmdCopyImageToBuffer: download,
  vkCmdCopyImageToBuffer2: ({ pCopyImageToBufferInfo }, state) => download(pCopyImageToBufferInfo, state),

  vkCmdClearColorImage({ image, pColor, pRanges }, state) {
    check(pColor !== undefined, "'pColor' is null");
    const texel = texelOf(image.format, pColor);
    for (const { baseMipLevel, levelCount, baseArrayLayer, layerCount } of pRanges) {
      const layers = countFrom(baseArrayLayer, layerCount, image.shape.layers);
      check(
        baseArrayLayer + layers <= image.shape.layers,
        `${image.title} has no layer ${baseArrayLayer + layers - 1}`,
      );
      for (let i = 0; i < countFrom(baseMipLevel, levelCount, image.shape.levels); i++) {
        const { offset, layerPitch } = image.level(baseMipLevel + i);
        fillWith(state.writes(image.bytes(offset + baseArrayLayer * layerPitch, layers * layerPitch)), texel);
      }
    }
  },
};
